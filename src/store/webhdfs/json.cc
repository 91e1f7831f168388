#include "store/webhdfs/json.h"

#include <simdjson.h>

#include <charconv>

#include "base/error.h"

namespace howdah::webhdfs {
namespace {

namespace dom = simdjson::dom;

[[noreturn]] void fail_reply() {
  fail(ErrorCode::protocol,
       "the reply is not that of WebHDFS; check the port, and howdah.webhdfs.prefix for a gateway");
}

template <class T>
T as(dom::element element) {
  T value{};
  if (element.get(value) != simdjson::SUCCESS) fail_reply();
  return value;
}

template <class Number>
Number digits(std::string_view text, int base) {
  Number value = 0;
  if (std::from_chars(text.begin(), text.end(), value, base).ec != std::errc()) fail_reply();
  return value;
}

Timestamp time_of(dom::element value) {
  return Timestamp(std::chrono::milliseconds(as<std::int64_t>(value)));
}

EntryType type_of(std::string_view name) {
  if (name == "FILE") return EntryType::file;
  if (name == "DIRECTORY") return EntryType::directory;
  if (name != "SYMLINK") fail_reply();
  return EntryType::link;
}

void read_member(std::string_view key, dom::element value, Entry& entry) {
  constexpr int octal = 8;
  constexpr unsigned mode_bits = 01777;  // Older servers put flags above them.
  if (key == "pathSuffix") {
    entry.name = as<std::string_view>(value);
  } else if (key == "length") {
    entry.size = as<std::uint64_t>(value);
  } else if (key == "owner") {
    entry.owner = as<std::string_view>(value);
  } else if (key == "group") {
    entry.group = as<std::string_view>(value);
  } else if (key == "permission") {
    entry.permissions = digits<std::uint16_t>(as<std::string_view>(value), octal) & mode_bits;
  } else if (key == "replication") {
    entry.replication = static_cast<std::uint16_t>(as<std::uint64_t>(value));
  } else if (key == "modificationTime") {
    entry.modified = time_of(value);
  } else if (key == "accessTime") {
    entry.accessed = time_of(value);
  } else if (key == "fileId") {
    entry.id = static_cast<std::uint64_t>(std::max<std::int64_t>(as<std::int64_t>(value), 0));
  } else if (key == "blockSize") {
    entry.block_size = as<std::uint64_t>(value);
  } else if (key == "aclBit") {
    entry.has_acl = as<bool>(value);
  }
}

Entry entry_of(dom::element status) {
  Entry entry;
  std::string_view type;
  for (const auto [key, value] : as<dom::object>(status)) {
    if (key == "type") {
      type = as<std::string_view>(value);
    } else if (!value.is_null()) {
      read_member(key, value, entry);
    }
  }
  entry.type = type_of(type);
  if (entry.type == EntryType::directory) entry.size = 0;
  // Such a name would lead a walk out of its directory.
  if (entry.name.contains('/') || entry.name == "." || entry.name == "..") fail_reply();
  return entry;
}

}  // namespace

struct Json::Node {
  std::shared_ptr<const dom::parser> owner;
  dom::element element;
};

Json Json::parse(const std::string& text) {
  auto parser = std::make_shared<dom::parser>();
  dom::element root;
  if (parser->parse(text).get(root) != simdjson::SUCCESS) return {};
  return Json(std::make_shared<Node>(std::move(parser), root));
}

const Json::Node& Json::node() const {
  if (!node_) fail_reply();
  return *node_;
}

Json Json::operator[](std::string_view key) const {
  dom::element member;
  if (!node_ || node_->element[key].get(member) != simdjson::SUCCESS || member.is_null()) return {};
  return Json(std::make_shared<Node>(node_->owner, member));
}

std::string Json::text() const { return std::string(as<std::string_view>(node().element)); }

std::int64_t Json::number() const {
  constexpr int decimal = 10;
  const dom::element value = node().element;
  return value.is_string() ? digits<std::int64_t>(text(), decimal) : as<std::int64_t>(value);
}

bool Json::flag() const { return as<bool>(node().element); }

std::vector<Json> Json::items() const {
  std::vector<Json> all;
  for (const dom::element item : as<dom::array>(node().element)) {
    all.push_back(Json(std::make_shared<Node>(node_->owner, item)));
  }
  return all;
}

Entry Json::entry() const { return entry_of(node().element); }

std::vector<Entry> Json::entries() const {
  const auto statuses = as<dom::array>(node().element);
  std::vector<Entry> all;
  all.reserve(statuses.size());
  for (const dom::element status : statuses) all.push_back(entry_of(status));
  return all;
}

}  // namespace howdah::webhdfs
