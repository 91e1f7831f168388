# yaml-language-server: $schema=../docs/job.schema.json
#   produce-readings | howdah run sensors.yaml --set data=/data/sensors
#
# Each line of input is like {"sensor": "boiler-1", "body": "2027-01-02T07:11:00Z,71.5"}.
version: 1
comment: Messages into dated files, as with SAP's Write File.
steps:
  - name: store
    execution: validate-and-execute
    write: {path: "${data}/${sensor}/<date>.csv", stdin: true, separator: '\n'}
  - name: set-aside
    comment: A bad message does not stop the stream.
    from: store.failure
    write: {path: "${data}/_failed/<date>.jsonl", lines: true}
