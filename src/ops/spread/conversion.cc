#include "ops/spread/conversion.h"

#include "ops/extract/extract.h"
#include "ops/extract/partition_columns.h"
#include "ops/load/load.h"
#include "ops/table/options.h"

namespace howdah::spread {

Conversion::Conversion(ExtractOptions options) {
  options = with_names_split(std::move(options));
  reading_ = source_side(options);
  options.output.clear();
  extract_ = std::move(options);
}

Conversion::Conversion(LoadOptions options) : load_(with_names_split(std::move(options))) {
  reading_ = input_side(load_);
}

void Conversion::follow(const rows::Columns& columns) {
  reading_.delimiter_check = rows::DelimiterCheck::none;
  if (reading_.layout.syntax == rows::Syntax::json) reading_.columns = columns.names;
}

std::unique_ptr<rows::StoredSource> Conversion::open(Store& store,
                                                     const std::vector<table::TableFile>& files,
                                                     const std::vector<rows::Piece>* pieces) const {
  const bool adds_keys = extract_ && extract_->recursive && extract_->partition_columns;
  std::vector<rows::StoredFile> stored;
  std::vector<std::string> directories;
  for (const table::TableFile& file : files) {
    stored.push_back({.path = file.path, .entry = file.listed.entry()});
    directories.push_back(adds_keys ? file.below : "");
  }
  return open_partitioned(store, std::move(stored), std::move(directories), reading_, pieces);
}

TableWriter Conversion::writer(const rows::Columns& columns) const {
  if (!extract_) return {load_, columns};
  return {rows::make_text_format(output_side(*extract_, columns, extract_->path), columns),
          columns};
}

}  // namespace howdah::spread
