# yaml-language-server: $schema=../docs/job.schema.json
#   howdah run inventory.yaml --set tree=/warehouse --set audit=/audit
version: 1
comment: An inventory of a tree, as with NiFi's GetHDFSFileInfo.
steps:
  - name: tree
    comment: A line for each file, and for each directory with its totals
    execution: validate-and-execute
    info: {path: "${tree}", group: none}
  - name: inventory
    from: tree
    write: {path: "${audit}/inventory-<date>.jsonl", lines: true}
  - name: missing
    from: tree.not-found
    write: {path: "${audit}/missing.jsonl", lines: true}
