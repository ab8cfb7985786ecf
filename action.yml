# A GitHub Action that installs rvbox and grades with it. docs/guide/courses.md has an example.
name: rvbox test
description: Grade RISC-V assembly programs against a folder of cases
inputs:
  cases:
    description: The folder of cases
    default: cases
  submission:
    description: One student's file or folder
    default: .
  class:
    description: A folder of submissions, to grade in place of one student's
    default: ""
  options:
    description: More options for rvbox test, separated by spaces
    default: ""
outputs:
  result:
    description: The marks, as GitHub Classroom's autograding reporter takes them
    value: ${{ steps.grade.outputs.result }}
runs:
  using: composite
  steps:
    - name: Build rvbox
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        mk/packages.sh run virt
        make -j"$(nproc)" build/rvbox build/virt/rvbox.elf
    - name: Grade
      id: grade
      shell: bash
      env:
        CASES: ${{ inputs.cases }}
        SUBMISSION: ${{ inputs.submission }}
        CLASS: ${{ inputs.class }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/tools/action.py"'
