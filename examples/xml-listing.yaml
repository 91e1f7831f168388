# yaml-language-server: $schema=../docs/job.schema.json
#   howdah run xml-listing.yaml --set inbox=/inbox --set reports=file:/srv/reports
version: 1
comment: A directory as XML, as with DataSpider's Get File/Directory List.
steps:
  - name: inbox
    execution: validate-and-execute
    list: {path: "${inbox}", format: xml}
  - name: report
    comment: The last report stays if the listing fails.
    from: inbox
    write: {path: "${reports}/inbox.xml", mode: overwrite}
