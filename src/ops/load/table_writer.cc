#include "ops/load/table_writer.h"

#include "ops/load/group_writer.h"
#include "ops/table/stored_format.h"
#include "rows/types/schema.h"

namespace howdah {

TableWriter::TableWriter(const LoadOptions& options, const rows::Columns& columns)
    : partitioning_(rows::with_schema(columns, rows::parse_schema(options.schema)),
                    options.partition_by),
      format_(table::make_stored_format(options, stored_columns())),
      is_partitioned_(!options.partition_by.empty()),
      has_empty_files_(!is_partitioned_ && table::can_store(options, stored_columns())) {}

TableWriter::TableWriter(std::unique_ptr<rows::FileFormat> format, const rows::Columns& columns)
    : partitioning_(columns, {}), format_(std::move(format)) {}

Written TableWriter::write(rows::RowSource& source, Store& store, table::PartSpace& space,
                           const PartPlan& plan, const rows::ConvertOptions& how) const {
  Written written;
  if (is_partitioned_ || (plan.parts > 1 && plan.input_size == 0)) {
    GroupWriter groups(store, space, *format_, stored_columns(), plan.parts);
    written.rows = rows::convert(source, GroupPacker(partitioning_, *format_), how,
                                 [&](rows::Pack& pack, std::uint64_t /*position*/) {
                                   groups.write(dynamic_cast<GroupPack&>(pack));
                                 });
    written.bytes = groups.finish();
    return written;
  }
  PartWriter parts(space, *format_, plan);
  written.rows =
      rows::convert(source, *format_, how,
                    [&](rows::Pack& pack, std::uint64_t position) { parts.write(pack, position); });
  written.bytes = parts.finish(written.rows > 0 ? plan.parts : 0);
  return written;
}

std::uint64_t TableWriter::add_empty(table::PartSpace& space, std::size_t count) const {
  return has_empty_files_ ? PartWriter(space, *format_, {}).finish(count) : 0;
}

}  // namespace howdah
