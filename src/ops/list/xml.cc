#include "ops/list/xml.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/time.h"

namespace howdah {
namespace {

/// XML 1.0 has no way to write these, not even as references.
bool xml_can_hold(std::string_view text) {
  const auto is_forbidden = [](unsigned char byte) {
    return byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r';
  };
  return std::ranges::none_of(text, is_forbidden) && is_utf8(text) &&
         !text.contains("\xEF\xBF\xBE") && !text.contains("\xEF\xBF\xBF");
}

void append_attribute(std::string& out, std::string_view name, std::string_view value) {
  out.append(" ").append(name).append("=\"");
  for (const char character : value) {
    // clang-format off
    switch (character) {
      case '&':  out += "&amp;"; break;
      case '<':  out += "&lt;"; break;
      case '>':  out += "&gt;"; break;
      case '"':  out += "&quot;"; break;
      // A parser would read these three as spaces.
      case '\t': out += "&#9;"; break;
      case '\n': out += "&#10;"; break;
      case '\r': out += "&#13;"; break;
      default:   out += character;
    }
    // clang-format on
  }
  out += '"';
}

}  // namespace

void append_xml_entry(std::string& out, const Entry& entry, std::string_view url,
                      const std::string& date_format) {
  std::string updated;
  if (entry.modified) {
    updated = date_format.empty() ? local_iso_time(*entry.modified)
                                  : local_time(*entry.modified, date_format);
  }
  for (const std::string_view text :
       std::initializer_list<std::string_view>{entry.name, url, entry.owner, updated}) {
    if (xml_can_hold(text)) continue;
    fail(ErrorCode::bad_input, "{}: XML cannot hold a character of '{}'; use --format jsonl",
         entry.path, text);
  }
  out += "  <file";
  append_attribute(out, "name", entry.name);
  append_attribute(out, "url", url);
  append_attribute(out, "owner", entry.owner);
  append_attribute(out, "size", std::to_string(entry.size));
  append_attribute(out, "isDirectory", entry.type == EntryType::directory ? "true" : "false");
  append_attribute(out, "updated", updated);
  out += " />\n";
}

}  // namespace howdah
