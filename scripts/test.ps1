# Runs rustfmt, clippy and the tests that are written for Windows, installing what they need.
. "$PSScriptRoot/setup.ps1"
$consent = $env:ELENCHOS_ALLOW_INPUT_INJECTION
Push-Location "$PSScriptRoot/.."
try {
    Install-Prerequisite
    Invoke-Program cargo @('fmt', '--all', '--check')
    Invoke-Program cargo @('clippy', '--locked', '--workspace', '--all-targets', '--all-features', '--', '-D', 'warnings')
    Invoke-Program cargo @('test', '--locked', '-p', 'elenchos-base', '-p', 'elenchos-host')
    # The other tests of the command line script their agents and applications in sh.
    Invoke-Program cargo @('test', '--locked', '-p', 'elenchos', '--test', 'cli', 'portable')
    if (-not $env:CI -and $consent -ne '1') {
        $null = Read-Host 'The desktop tests take the focus and the keyboard. Press Enter to allow that, or Ctrl-C to stop'
    }
    $env:ELENCHOS_ALLOW_INPUT_INJECTION = '1'
    Invoke-Program cargo @('test', '--locked', '-p', 'elenchos-ui', '--lib', '--', 'desktop')
    Invoke-Program cargo @('test', '--locked', '-p', 'elenchos', '--test', 'cli', '--', 'desktop_windows')
}
finally {
    $env:ELENCHOS_ALLOW_INPUT_INJECTION = $consent
    Pop-Location
}
