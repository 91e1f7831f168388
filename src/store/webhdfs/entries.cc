#include "store/webhdfs/entries.h"

#include "hadoop/rpc/remote_error.h"
#include "store/webhdfs/refusal.h"

namespace howdah::webhdfs {
namespace {

/// Older than the documented GETFILEBLOCKLOCATIONS, and the only call that tells of open files.
constexpr std::string_view located_blocks = "GET_BLOCK_LOCATIONS";
/// Each replica takes about a kilobyte of the reply.
constexpr std::uint64_t blocks_per_reply = 200;

BlockLocation location_of(const Json& block, const Entry& file) {
  BlockLocation location{
      .offset = static_cast<std::uint64_t>(block["startOffset"].number()),
      .length = static_cast<std::uint64_t>(block["block"]["numBytes"].number()),
      // The ids of block groups are the negative ones, but for those of clusters before 2.1.
      .striped = block["block"]["blockId"].number() < 0 && file.replication <= 1};
  for (const Json& node : block["locations"].items()) {
    location.hosts.push_back(
        {.name = node["hostName"].text(), .rack = node["networkLocation"].text_or_empty()});
  }
  return location;
}

}  // namespace

Entry stat(Service& service, const std::string& path) {
  Result<Json> reply = attempt([&] { return service.call({.op = "GETFILESTATUS", .path = path}); });
  if (!reply && hadoop::is_remote(reply.error(), "UnresolvedPathException")) {
    auto link = attempt([&] { return service.call({.op = "GETFILELINKSTATUS", .path = path}); });
    if (!is_unknown_to_server(link)) reply = std::move(link);
  }
  return unwrap(std::move(reply))["FileStatus"].entry();
}

std::optional<Entry> stat_if_any(Service& service, const std::string& path) {
  Result<Entry> entry = attempt([&] { return stat(service, path); });
  if (failed_with(entry, ErrorCode::not_found) || failed_with(entry, ErrorCode::not_a_directory)) {
    return std::nullopt;
  }
  return unwrap(std::move(entry));
}

bool is_same_file(const Entry& a, const Entry& b) {
  if (a.id != 0 || b.id != 0) return a.id == b.id;
  return a.type == b.type && a.size == b.size && a.modified == b.modified;
}

Json first_block(Service& service, const std::string& path) {
  if (service.settings.is_data_lake || service.lacks.located_blocks) return {};
  const Result<Json> reply = attempt(
      [&] { return service.call(Call{.op = located_blocks, .path = path}.with("length", "1")); });
  if (is_unknown_to_server(reply)) {
    service.lacks.located_blocks = true;
    return {};
  }
  if (Json blocks = unwrap(reply)["LocatedBlocks"]) return blocks;
  if (!stat_if_any(service, path)) fail(ErrorCode::not_found, "no such file");
  fail(ErrorCode::protocol, "the server does not tell of the file's blocks");
}

bool is_being_written(Service& service, const std::string& path) {
  const Json blocks = first_block(service, path);
  return blocks && blocks["isUnderConstruction"].flag();
}

std::vector<BlockLocation> locate_blocks(Service& service, const std::string& path) {
  const Entry file = stat(service, path);
  if (file.type != EntryType::file) fail(ErrorCode::is_a_directory, "is a directory");
  if (file.size == 0) return {};
  if (service.settings.is_data_lake) return {{.length = file.size}};
  std::vector<BlockLocation> blocks;
  for (std::uint64_t offset = 0; offset < file.size;) {
    Call call{.op = located_blocks, .path = path, .parameters = fmt::format("&offset={}", offset)};
    if (file.block_size > 0) {
      call.parameters += fmt::format("&length={}", blocks_per_reply * file.block_size);
    }
    const Result<Json> reply = attempt([&] { return service.call(call); });
    if (is_unknown_to_server(reply)) return {{.length = file.size}};
    const std::uint64_t start = offset;
    for (const Json& block : unwrap(reply)["LocatedBlocks"]["locatedBlocks"].items()) {
      BlockLocation location = location_of(block, file);
      if (location.offset < offset) continue;
      offset = location.offset + location.length;
      blocks.push_back(std::move(location));
    }
    if (offset == start) break;
  }
  return blocks;
}

PinnedFile::PinnedFile(Service& service, const std::string& path, Entry entry)
    : path_(path), entry_(std::move(entry)) {
  // A snapshot's file has the id of the live one, and a raw one that of the decrypted.
  if (entry_.id == 0 || path.contains("/.snapshot/") || path.starts_with("/.reserved/")) return;
  std::string inode = fmt::format("/.reserved/.inodes/{}", entry_.id);
  const Result<Entry> found = attempt([&] { return stat(service, inode); });
  if (!found && found.error().lost_connection()) unwrap(found);
  // Behind a router, the id may lead nowhere, or to a file of another namespace.
  is_by_inode_ = found && found->id == entry_.id && found->type == entry_.type &&
                 found->size == entry_.size && found->modified == entry_.modified &&
                 found->owner == entry_.owner;
  if (is_by_inode_) path_ = std::move(inode);
}

Entry PinnedFile::now(Service& service, bool may_grow) const {
  std::optional<Entry> found = stat_if_any(service, path_);
  if (!found || !(is_same_file(*found, entry_) || (may_grow && entry_.id == 0))) {
    fail(ErrorCode::changed, "was removed or replaced while in use");
  }
  return *std::move(found);
}

}  // namespace howdah::webhdfs
