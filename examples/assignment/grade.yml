# Copy to .github/workflows/grade.yml in a repository that has cases/, submissions/, and the package
# from `make dist` as rvbox.tar.gz.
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
      - name: Install rvbox
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends \
            qemu-system-misc libcjson1 libserialport0 libpng16-16
          sudo tar -xzf rvbox.tar.gz -C /usr/local --strip-components=1 --no-overwrite-dir
      - name: Grade
        run: rvbox test . --junit results.xml --csv marks.csv
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: marks
          path: |
            results.xml
            marks.csv
