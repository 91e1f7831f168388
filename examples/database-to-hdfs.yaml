# yaml-language-server: $schema=../docs/job.schema.json
#   SHOP_PASSWORD=... howdah run database-to-hdfs.yaml --set warehouse=/warehouse
version: 1
comment: The new rows of a table, as with a Sqoop job.
connections:
  shop:
    uri: postgresql://db.example.com/shop
    password-env: SHOP_PASSWORD
steps:
  - name: orders
    execution: validate-and-execute
    load:
      dir: "${warehouse}/orders"
      from: shop
      table: orders
      incremental: id
      compress: gzip
  - name: history
    from: orders
    write: {path: "${warehouse}/_loads.jsonl", lines: true}
