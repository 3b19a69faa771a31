name: Elenchos
description: >-
  Check a change, or run plain-English tests or tasks, in shards if you like, and merge their signed results into the
  job summary

inputs:
  command:
    description: "`test`, `check`, `verify`, `run`, or `merge` in the job that follows the shards"
    default: test
  arguments:
    description: Paths and flags for the command, one on each line
    default: ""
  shard:
    description: K/N, the part that this job takes
    default: ""
  working-directory:
    description: Where the command runs
    default: .
  name:
    description: How the names of the artifacts begin. A merge takes the packs of the jobs with the same name
    default: elenchos
  signing-key:
    description: An Ed25519 private key in PEM form, from a secret. Without it, each job makes a key of its own
    default: ""
  public-key:
    description: The only signer that a merge accepts, in PEM form or as `ed25519:…`
    default: ""
  binary:
    description: An Elenchos that is installed already. Without it, the action downloads its own version
    default: ""

outputs:
  exit-code:
    description: 0 for a pass, 1 for a failure and 2 for no result
    value: ${{ steps.run.outputs.exit-code || steps.merge.outputs.exit-code }}
  results:
    description: The folder with the pack, and with the reports of a merge or of a job that is no shard
    value: ${{ steps.prepare.outputs.results }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" prepare
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_SIGNING_KEY: ${{ inputs.signing-key }}

    - if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" install
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        WORK_FOLDER: ${{ steps.prepare.outputs.work }}

    - if: inputs.command != 'merge'
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action" run
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_BINARY: ${{ inputs.binary }}
        WORK_FOLDER: ${{ steps.prepare.outputs.work }}

    - if: inputs.command == 'merge'
      uses: actions/download-artifact@v5
      with:
        pattern: ${{ inputs.name }}--pack-*
        merge-multiple: true
        path: ${{ steps.prepare.outputs.work }}/packs
    - if: inputs.command == 'merge'
      id: merge
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action" merge
      env:
        INPUT_PUBLIC_KEY: ${{ inputs.public-key }}
        INPUT_BINARY: ${{ inputs.binary }}
        WORK_FOLDER: ${{ steps.prepare.outputs.work }}

    - if: ${{ !cancelled() && steps.prepare.outcome == 'success' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.results }}
        overwrite: true
        if-no-files-found: warn
