# Grades one student's repository for GitHub Classroom. Copy it to .github/workflows/ in the
# assignment's template, beside cases/, and put the owner and a tag of your copy of rvbox after `uses`.
name: Autograding Tests
on: [push, repository_dispatch]
permissions:
  checks: write
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    runs-on: ubuntu-24.04
    if: github.actor != 'github-classroom[bot]'
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: rvbox
        uses: OWNER/rvbox@TAG
      - uses: classroom-resources/autograding-grading-reporter@v1
        if: always()
        env:
          RVBOX_RESULTS: ${{ steps.rvbox.outputs.result }}
        with:
          runners: rvbox
