#include "base/path.h"
#include "hadoop/namenode/call.h"
#include "hadoop/namenode/statuses.h"

namespace howdah::hadoop {
namespace {

Future<std::optional<Entry>> decode_entry(Future<std::string> reply) {
  return reply.map([](Result<std::string> bytes) { return entry_in(unwrap(std::move(bytes))); });
}

std::size_t size_of(const Listing& listing) {
  return listing.entries.size() + listing.packed.count;
}

std::vector<Result<Listing>> listings_of(const wire_ListSeveralReply* reply) {
  const auto messages = items(wire_ListSeveralReply_listings, reply);
  std::vector<Result<Listing>> listings;
  listings.reserve(messages.size());
  std::size_t total = 0;
  for (const upb_StringView message : messages) {
    listings.push_back(batched_listing(view(message), listings.size()));
    if (listings.back()) total += size_of(*listings.back());
  }
  if (!wire_ListSeveralReply_stopped_early(reply) || listings.empty() || !listings.back()) {
    return listings;
  }
  // The server stops once it has a page's worth, without saying whether it cut the last directory
  // short. It did not if that has no more entries than those before it, which were less than a
  // page.
  Listing& last = *listings.back();
  last.has_more = 2 * size_of(last) > total;
  if (last.has_more && last.packed.count > 0) {
    const PackedFiles packed = std::exchange(last.packed, {});
    packed.unpack(packed.bytes, last.entries);
  }
  return listings;
}

ServerDefaults defaults_of(const wire_DefaultsReply* reply) {
  const auto* defaults = wire_DefaultsReply_defaults(reply);
  return {.block_size = wire_DefaultsReply_Defaults_block_size(defaults),
          .chunk_size = wire_DefaultsReply_Defaults_chunk_size(defaults),
          .replication = wire_DefaultsReply_Defaults_replication(defaults),
          .checksum_type = wire_DefaultsReply_Defaults_checksum_type(defaults),
          .encrypt_transfer = wire_DefaultsReply_Defaults_encrypt_transfer(defaults),
          .has_trash = wire_DefaultsReply_Defaults_trash_minutes(defaults) > 0,
          .trash_in_snapshot_roots = wire_DefaultsReply_Defaults_trash_in_snapshot_roots(defaults),
          .key_provider = copy(wire_DefaultsReply_Defaults_key_provider(defaults))};
}

std::vector<std::string> roots_of(const wire_SnapshotRootsReply* reply) {
  std::vector<std::string> paths;
  const auto* list = wire_SnapshotRootsReply_list(reply);
  if (list == nullptr) return paths;
  for (const auto* root : items(wire_SnapshotRootsReply_Roots_roots, list)) {
    paths.push_back(normalize_path(
        fmt::format("/{}/{}", view(wire_SnapshotRootsReply_Root_parent(root)),
                    view(wire_Status_name(wire_SnapshotRootsReply_Root_status(root))))));
  }
  return paths;
}

}  // namespace

NameNode::NameNode(RpcChannelOptions options, std::string client_name,
                   const ObserverOptions& observers)
    : client_name_(std::move(client_name)), channel_(std::move(options), observers) {}

Future<ServerDefaults> NameNode::server_defaults() {
  return decode(channel_.call({.name = "getServerDefaults"}, {}), wire_DefaultsReply_parse_ex,
                defaults_of);
}

Future<std::optional<Entry>> NameNode::file_info(std::string_view path) {
  return decode_entry(call_with_name(channel_, {.name = "getFileInfo"}, path));
}

Future<std::optional<Entry>> NameNode::link_info(std::string_view path) {
  return decode_entry(call_with_name(channel_, {.name = "getFileLinkInfo"}, path));
}

Future<std::optional<Listing>> NameNode::list(std::string_view path, std::string_view after) {
  const Arena arena;
  auto* request = wire_ListRequest_new(arena);
  wire_ListRequest_set_path(request, to_wire(path));
  wire_ListRequest_set_after(request, to_wire(after));
  wire_ListRequest_set_with_locations(request, false);
  return channel_.call({.name = "getListing"}, arena.serialize(wire_ListRequest_serialize, request))
      .map([](Result<std::string> reply) { return listing_in(unwrap(std::move(reply))); });
}

Future<std::vector<Result<Listing>>> NameNode::list_several(std::span<const std::string> paths) {
  const Arena arena;
  auto* request = wire_ListSeveralRequest_new(arena);
  for (const std::string& path : paths)
    wire_ListSeveralRequest_add_paths(request, to_wire(path), arena);
  wire_ListSeveralRequest_set_cursor(request, to_wire(""));
  wire_ListSeveralRequest_set_with_locations(request, false);
  return decode(channel_.call({.name = "getBatchedListing"},
                              arena.serialize(wire_ListSeveralRequest_serialize, request)),
                wire_ListSeveralReply_parse_ex, listings_of);
}

Future<std::vector<std::string>> NameNode::snapshot_roots() {
  return decode(channel_.call({.name = "getSnapshottableDirListing"}, {}),
                wire_SnapshotRootsReply_parse_ex, roots_of);
}

Future<bool> NameNode::make_directories(std::string_view path, Mode mode) {
  const Arena arena;
  auto* request = wire_MakeDirectoriesRequest_new(arena);
  wire_MakeDirectoriesRequest_set_path(request, to_wire(path));
  fill(wire_MakeDirectoriesRequest_mutable_masked(request, arena),
       wire_MakeDirectoriesRequest_mutable_unmasked(request, arena), mode);
  wire_MakeDirectoriesRequest_set_with_parents(request, true);
  return decode_yes_no(
      channel_.call({.name = "mkdirs", .effect = Effect::repeatable_change},
                    arena.serialize(wire_MakeDirectoriesRequest_serialize, request)));
}

Future<bool> NameNode::remove(std::string_view path, bool recursive) {
  const Arena arena;
  auto* request = wire_DeleteRequest_new(arena);
  wire_DeleteRequest_set_path(request, to_wire(path));
  wire_DeleteRequest_set_recursive(request, recursive);
  return decode_yes_no(channel_.call({.name = "delete", .effect = Effect::at_most_once},
                                     arena.serialize(wire_DeleteRequest_serialize, request)));
}

Future<void> NameNode::rename(std::string_view from, std::string_view to, bool overwrite,
                              bool to_trash) {
  const Arena arena;
  auto* request = wire_RenameRequest_new(arena);
  wire_RenameRequest_set_from(request, to_wire(from));
  wire_RenameRequest_set_to(request, to_wire(to));
  wire_RenameRequest_set_overwrite(request, overwrite);
  wire_RenameRequest_set_to_trash(request, to_trash);
  return decode_nothing(channel_.call({.name = "rename2", .effect = Effect::at_most_once},
                                      arena.serialize(wire_RenameRequest_serialize, request)));
}

Future<void> NameNode::join(std::string_view path, std::span<const std::string> parts) {
  const Arena arena;
  auto* request = wire_JoinRequest_new(arena);
  wire_JoinRequest_set_path(request, to_wire(path));
  for (const std::string& part : parts) wire_JoinRequest_add_parts(request, to_wire(part), arena);
  return decode_nothing(channel_.call({.name = "concat", .effect = Effect::at_most_once},
                                      arena.serialize(wire_JoinRequest_serialize, request)));
}

Future<bool> NameNode::is_closed(std::string_view path) {
  return decode_yes_no(call_with_name(channel_, {.name = "isFileClosed"}, path));
}

}  // namespace howdah::hadoop
