#pragma once

#include <memory>
#include <string>

#include "rows/bytes/codec.h"
#include "rows/row_target.h"
#include "rows/text/layout.h"

namespace howdah::rows {

struct SequenceFormatOptions {
  Layout layout;
  /// The line that is each file's first record, if not empty.
  std::string header;
  const Codec* codec = nullptr;
  /// Compress each record, and not blocks of them.
  bool by_record = false;
};

/// SequenceFiles with a record for each row. As in Sqoop2, the row is a Text key and the value is a
/// NullWritable. But Hadoop compresses only the value of a record, so with `by_record` the row is a
/// Text value and the key an empty BytesWritable, as in Hive.
std::unique_ptr<FileFormat> make_sequence_format(SequenceFormatOptions options, Columns columns);

}  // namespace howdah::rows
