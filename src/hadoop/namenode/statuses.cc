#include "hadoop/namenode/statuses.h"

#include <vector>

#include "hadoop/rpc/remote_error.h"
#include "hadoop/wire/fields.h"

namespace howdah::hadoop {
namespace {

/// Where a reply has its one status or listing, and a listing its statuses.
constexpr std::uint64_t content = bytes_field(1);

std::optional<std::uint64_t> find_number(std::string_view message, std::uint64_t field) {
  for (Fields fields(message); fields.next();) {
    if (fields.tag() == number_field(field)) return fields.number();
  }
  return std::nullopt;
}

std::uint64_t required_number(std::string_view message, std::uint64_t field) {
  const std::optional<std::uint64_t> number = find_number(message, field);
  if (!number) fail_malformed();
  return *number;
}

std::optional<std::string_view> find_bytes(std::string_view message, std::uint64_t field) {
  for (Fields fields(message); fields.next();) {
    if (fields.tag() == bytes_field(field)) return fields.bytes();
  }
  return std::nullopt;
}

EntryType type_of(std::uint64_t type) {
  switch (type) {
    case 1:
      return EntryType::directory;
    case 2:
      return EntryType::file;
    case 3:
      return EntryType::link;
    default:
      fail(ErrorCode::protocol, "the NameNode sent an entry of unknown type {}", type);
  }
}

Timestamp time_of(std::uint64_t milliseconds) {
  return Timestamp(Duration(static_cast<Duration::rep>(milliseconds)));
}

/// Sets every member that a NameNode tells of, whatever `entry` held.
void read_status(std::string_view status, Entry& entry) {
  // Higher bits are flags for ACLs, encryption and erasure coding.
  constexpr unsigned mode_bits = 01777;
  constexpr unsigned acl_bit = 1U << 12U;
  constexpr unsigned required = 0b1111'1110;
  std::uint64_t mode = 0;
  std::uint64_t flags = 0;
  unsigned seen = 0;
  entry.accessed = Timestamp();
  entry.replication = 0;
  entry.block_size = entry.id = 0;
  for (Fields field(status); field.next();) {
    // clang-format off
    switch (field.tag()) {
      case number_field(1): entry.type = type_of(field.number()); break;
      case bytes_field(2): entry.name = field.bytes(); break;
      case number_field(3): entry.size = field.number(); break;
      case bytes_field(4): mode = required_number(field.bytes(), 1); break;
      case bytes_field(5): entry.owner = field.bytes(); break;
      case bytes_field(6): entry.group = field.bytes(); break;
      case number_field(7): entry.modified = time_of(field.number()); break;
      case number_field(8): entry.accessed = time_of(field.number()); break;
      case number_field(10): entry.replication = field.number(); break;
      case number_field(11): entry.block_size = field.number(); break;
      case number_field(13): entry.id = field.number(); break;
      case number_field(18): flags = field.number(); break;
      default: continue;
    }
    // clang-format on
    seen |= 1U << (field.tag() >> 3U);
  }
  if ((seen & required) != required) fail_malformed();
  entry.permissions = mode & mode_bits;
  entry.has_acl = (flags & 1U) != 0 || (mode & acl_bit) != 0;
}

void read_statuses(std::string_view listing, std::vector<Entry>& entries) {
  std::size_t count = 0;
  for (Fields field(listing); field.next();) count += field.tag() == content ? 1 : 0;
  entries.resize(count);
  auto entry = entries.begin();
  for (Fields field(listing); field.next();) {
    if (field.tag() == content) read_status(field.bytes(), *entry++);
  }
}

/// Whether it surely is: with a name, since a file that is listed itself has none. Hadoop writes
/// the type and the name first, and a status in any other order is merely not packed.
bool is_file_in_directory(std::string_view status) {
  constexpr std::string_view file_then_name = "\x08\x02\x12";
  return status.size() > file_then_name.size() && status.starts_with(file_then_name) &&
         status[file_then_name.size()] != 0;
}

}  // namespace

std::optional<Entry> entry_in(std::string_view reply) {
  return find_bytes(reply, 1).transform([](std::string_view status) {
    Entry entry;
    read_status(status, entry);
    return entry;
  });
}

std::optional<Listing> listing_in(std::string_view reply) {
  return find_bytes(reply, 1).transform([](std::string_view message) {
    Listing listing{.has_more = required_number(message, 2) > 0};
    read_statuses(message, listing.entries);
    return listing;
  });
}

Result<Listing> batched_listing(std::string_view message, std::uint64_t index) {
  std::size_t files = 0;
  bool has_others = false;
  std::optional<std::uint64_t> its_index;
  std::optional<std::string_view> failure;
  for (Fields field(message); field.next();) {
    if (field.tag() == content) {
      ++files;
      has_others = has_others || !is_file_in_directory(field.bytes());
    }
    if (field.tag() == number_field(2)) its_index = field.number();
    if (field.tag() == bytes_field(3)) failure = field.bytes();
  }
  if (its_index != index) fail(ErrorCode::protocol, "the NameNode sent listings out of order");
  if (failure) {
    const std::optional<std::string_view> exception = find_bytes(*failure, 1);
    if (!exception) fail_malformed();
    return std::unexpected(remote_error(*exception, find_bytes(*failure, 2).value_or("")));
  }
  Listing listing;
  if (has_others) {
    read_statuses(message, listing.entries);
  } else if (files > 0) {
    listing.packed = {.count = files, .bytes = std::string(message), .unpack = read_statuses};
  }
  return listing;
}

}  // namespace howdah::hadoop
