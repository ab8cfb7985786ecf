# Grades a whole class. Copy it to .github/workflows/ in a repository that has cases/ and
# submissions/, and put the owner and a tag of your copy of rvbox after `uses`.
name: grade
on: [push, workflow_dispatch]
permissions:
  contents: read
jobs:
  grade:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/rvbox@TAG
        with:
          class: submissions
          options: --junit results.xml --csv marks.csv
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: marks
          path: |
            results.xml
            marks.csv
