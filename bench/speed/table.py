"""Five clicks and checks on a table of 5,000 rows, whole process."""

import sys

from bench.report import ELENCHOS, Figure
from bench.rig import Rig
from bench.site import serving
from bench.speed.todomvc import PLAYWRIGHT, elenchos, playwright

ROWS = 5000
# As in table.spec.mjs.
SHIPPED = (4999, 17, 2500, 1234, 3777)
ROW = "<tr><td>Order {0:06}<td>Customer {0}<td>open<td><button>Ship</button>"
SCRIPT = "<script>onclick = (event) => event.target.closest('tr').cells[2].textContent = 'sent'</script>"
STEP = """Click "Ship" in the row containing "Order {0:06}".
Verify the row containing "Order {0:06}" shows "sent".
"""


def run(rig: Rig) -> list[Figure]:
    figure = Figure(f"Five clicks and checks on a table of {ROWS:,} rows", "ms")
    page = f"<!doctype html><table>{''.join(ROW.format(it) for it in range(ROWS))}</table>{SCRIPT}"
    test = "## Ship\n" + "".join(STEP.format(it) for it in SHIPPED)
    with serving({"/": page}) as url:
        for number in range(1, rig.rounds + 1):
            print(f"A large table, round {number} of {rig.rounds}", file=sys.stderr)
            figure.add(ELENCHOS, elenchos(rig, url, test))
            figure.add(PLAYWRIGHT, playwright(rig, url, "table"))
    figure.budget = figure.median_of(PLAYWRIGHT) / 2
    return [figure]
