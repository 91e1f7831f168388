# yaml-language-server: $schema=../docs/job.schema.json
#   howdah run retention.yaml --set logs=/logs --validate    # what would go
#   howdah run retention.yaml --set logs=/logs > deleted.jsonl
version: 1
comment: Retention, as with SnapLogic's HDFS Delete.
steps:
  - name: old-logs
    comment: Kept for 30 days
    list: {path: "${logs}", glob: "**.log", only: files, older-than: "${age=30d}"}
  - name: purge
    from: old-logs
    execution: validate-and-execute
    delete: {max-files: 100000}
