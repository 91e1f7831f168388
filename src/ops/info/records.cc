#include "ops/info/records.h"

#include <array>

#include "ops/info/json_members.h"
#include "ops/messages/router.h"

namespace howdah {
namespace {

/// Appends a piece of JSON as the inside of a string. JSON needs only these two escapes, so the
/// piece may start or end within a character.
void append_quoted(std::string& out, std::string_view json) {
  for (const char byte : json) {
    if (byte == '"' || byte == '\\') out += '\\';
    out += byte;
  }
}

}  // namespace

Records::Records(const InfoOptions& options, InfoFormat format, Output& out, const Message& message)
    : format_(format),
      place_(place_for(options, format)),
      batch_size_(options.batch_size.value_or(0)),
      out_(&out),
      message_(&message) {}

Records::Place Records::place_for(const InfoOptions& options, InfoFormat format) {
  if (format == InfoFormat::nifi_attributes) {
    return options.group == InfoGroup::none ? Place::nowhere : Place::attribute;
  }
  return options.batch_size ? Place::body : Place::line;
}

void Records::open(const InfoItem& item) {
  if (place_ == Place::body) {
    open_in_batch();
    return;
  }
  JsonWriter json = begin_result(*out_, *message_, info_keys(format_));
  if (place_ == Place::line) {
    json.raw("");  // The comma after the headers, if there are any.
    return;
  }
  write_nifi_attributes(json, item);
  if (place_ == Place::attribute) json.key("hdfs.full.tree").raw("\"{");
}

void Records::open_in_batch() {
  static constexpr std::array<std::string_view, 3> keys{"status", "mime.type", "count"};
  if (in_batch_++ > 0) {
    out_->buffer() += "\\n{";
    return;
  }
  JsonWriter json = begin_result(*out_, *message_, keys);
  json.field("mime.type", "application/json").key("body").raw("\"{");
}

void Records::write(std::string_view json) {
  if (place_ == Place::line) {
    out_->write(json);
  } else if (place_ != Place::nowhere) {
    append_quoted(out_->buffer(), json);
    out_->commit();
  }
}

void Records::close() {
  if (place_ == Place::body) {
    out_->buffer() += '}';
    if (in_batch_ == batch_size_) finish();
  } else {
    out_->write(place_ == Place::attribute ? "}\"}\n" : "}\n");
  }
}

void Records::finish() {
  if (in_batch_ == 0) return;
  // Our bodies can be appended to one file. NiFi's have no final line end.
  out_->write(fmt::format("{}\",\"count\":{}}}\n", format_ == InfoFormat::jsonl ? "\\n" : "",
                          std::exchange(in_batch_, 0)));
}

}  // namespace howdah
