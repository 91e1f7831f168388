#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/acl.h"
#include "base/acl_edit.h"
#include "base/packed_files.h"
#include "base/usage.h"
#include "hadoop/block.h"
#include "hadoop/datanode/transfer_sasl.h"
#include "hadoop/erasure/policy.h"
#include "hadoop/kms/encryption.h"
#include "hadoop/namenode/namenode_channel.h"
#include "howdah/entry.h"

namespace howdah::hadoop {

struct ServerDefaults {
  std::uint64_t block_size = 0;
  std::uint32_t chunk_size = 0;
  std::uint32_t replication = 0;
  std::int32_t checksum_type = 0;
  bool encrypt_transfer = false;
  bool has_trash = false;
  bool trash_in_snapshot_roots = false;
  /// Empty if there is none, and before Hadoop 2.8.
  std::string key_provider;
};

struct Listing {
  std::vector<Entry> entries;
  bool has_more = false;
  /// In place of `entries`, from `list_several` only, and never if it `has_more`.
  PackedFiles packed;
};

/// How a file's bytes are stored, where that is not as plain replicas.
struct Encoding {
  std::optional<Encryption> encryption;
  std::optional<ErasurePolicy> erasure;
};

struct FileLayout {
  /// Without `open_block`.
  std::uint64_t length = 0;
  std::vector<LocatedBlock> blocks;
  /// The last block, if it is still being written; only its DataNodes know its length.
  std::optional<LocatedBlock> open_block;
  /// A writer has it open, though perhaps without a block yet.
  bool is_open = false;
  Encoding encoding;
};

/// A file that this client holds the lease on.
struct OpenFile {
  std::string path;
  /// Sent with every call, so that writing goes on if the file is renamed.
  std::uint64_t id = 0;
  /// When it was opened.
  std::uint64_t length = 0;
  std::uint64_t block_size = 0;
  std::uint32_t replication = 0;
  Encoding encoding;
  /// After `append`: the last block, if it has room.
  std::optional<LocatedBlock> last_block;
  /// Which of a router's namespaces has it. Empty from a NameNode, and from an old router.
  std::string name_space;
};

/// The server needs both forms: under a default ACL the umask does not apply.
struct Mode {
  std::uint16_t requested = 0;
  std::uint16_t umask = 0;
};

struct NewFile {
  Mode mode;
  std::uint32_t replication = 0;
  std::uint64_t block_size = 0;
  /// Also in an erasure-coded directory.
  bool replicated = false;
};

struct Zone {
  std::int64_t id = 0;
  std::string root;
};

/// The calls of Hadoop's ClientProtocol, one method each, with no logic of their own. Thread-safe.
class NameNode {
 public:
  /// `client_name` is the holder of this client's leases.
  NameNode(RpcChannelOptions options, std::string client_name,
           const ObserverOptions& observers = {});

  [[nodiscard]] const std::string& client_name() const { return client_name_; }
  [[nodiscard]] std::size_t current_server() const { return channel_.current_server(); }
  void catch_up() { channel_.catch_up(); }
  void leave_observers() { channel_.leave_observers(); }

  // The namespace (namespace_calls.cc).

  Future<ServerDefaults> server_defaults();
  /// None if missing. The entry has no name. A link is an error.
  Future<std::optional<Entry>> file_info(std::string_view path);
  Future<std::optional<Entry>> link_info(std::string_view path);
  /// The entries after the name `after`; none if missing. A file lists one entry without a name.
  Future<std::optional<Listing>> list(std::string_view path, std::string_view after);
  /// The first pages of as many of `paths` as fit a reply. `has_more` may be true needlessly.
  /// Routers, and servers before Hadoop 3.3, do not have this call.
  Future<std::vector<Result<Listing>>> list_several(std::span<const std::string> paths);
  /// The snapshottable directories that the user owns.
  Future<std::vector<std::string>> snapshot_roots();
  Future<bool> make_directories(std::string_view path, Mode mode);
  /// False if missing.
  Future<bool> remove(std::string_view path, bool recursive);
  Future<void> rename(std::string_view from, std::string_view to, bool overwrite, bool to_trash);
  /// Moves the blocks of `parts` to the end of `path`, and removes them. All must be closed.
  Future<void> join(std::string_view path, std::span<const std::string> parts);
  Future<bool> is_closed(std::string_view path);

  // Times, owners and rights (attribute_calls.cc). store/attributes.h says what they do.

  Future<void> set_times(std::string_view path, std::optional<Timestamp> modified,
                         std::optional<Timestamp> accessed);
  Future<void> set_owner(std::string_view path, std::string_view owner, std::string_view group);
  Future<void> set_mode(std::string_view path, std::uint16_t mode);
  Future<std::vector<AclEntry>> acl(std::string_view path);
  Future<void> set_acl(std::string_view path, std::span<const AclEntry> entries);
  Future<void> remove_acl(std::string_view path);
  Future<std::vector<ExtendedAttribute>> extended_attributes(std::string_view path);
  Future<void> set_extended_attribute(std::string_view path, const ExtendedAttribute& attribute);
  Future<void> edit_acl(std::string_view path, AclEdit edit, std::span<const AclEntry> entries);
  Future<std::string> extended_attribute(std::string_view path, std::string_view name);
  Future<void> remove_extended_attribute(std::string_view path, std::string_view name);

  // Space, snapshots and upkeep (upkeep_calls.cc). store/hdfs_features.h says what they do.

  Future<Usage> summary(std::string_view path);
  Future<Usage> quota_usage(std::string_view path);
  Future<Capacity> capacity();
  Future<std::string> create_snapshot(std::string_view path, std::string_view name);
  Future<void> delete_snapshot(std::string_view path, std::string_view name);
  Future<void> rename_snapshot(std::string_view path, std::string_view from, std::string_view to);
  Future<bool> set_replication(std::string_view path, std::uint16_t replicas);
  Future<bool> truncate(std::string_view path, std::uint64_t length);
  Future<void> check_access(std::string_view path, std::uint8_t rights);
  /// The next few encryption zones, in the order of their ids.
  Future<std::vector<Zone>> zones_after(std::int64_t id);

  // Files and their blocks (file_calls.cc).

  /// Every block of the file, so that a reader never mixes two versions of it.
  Future<FileLayout> locate(std::string_view path);
  /// The same with only the blocks of a range, and the open one.
  Future<FileLayout> locate(std::string_view path, std::uint64_t offset, std::uint64_t length);
  /// None if the file is missing or in no encryption zone.
  Future<std::optional<Encryption>> encryption(std::string_view path);
  /// `block` lists only the corrupt replicas.
  Future<void> report_corrupt(const LocatedBlock& block);
  /// Never overwrites.
  Future<OpenFile> create(const std::string& path, const NewFile& settings);
  Future<OpenFile> append(const std::string& path);
  /// `previous` also lets the server recognise a resend.
  Future<LocatedBlock> add_block(const OpenFile& file, const std::optional<Block>& previous,
                                 std::span<const Replica> excluded);
  Future<void> abandon_block(const OpenFile& file, const Block& block);
  /// `block` with one more replica, if the cluster has a node to spare.
  Future<LocatedBlock> add_replica(const OpenFile& file, const LocatedBlock& block,
                                   std::span<const Replica> excluded);
  /// A new stamp and token for rebuilding the block's pipeline.
  Future<LocatedBlock> new_stamp(const Block& block);
  Future<void> update_pipeline(const Block& before, const LocatedBlock& after);
  /// Puts the file's block list on the NameNode's disk. Fails if the lease is lost.
  Future<void> persist(const OpenFile& file, std::optional<std::uint64_t> last_block_length);
  /// False until a DataNode has reported the last block.
  Future<bool> complete(const OpenFile& file, const std::optional<Block>& last);
  /// A router renews it in `namespaces`, or in all of its own if none is given.
  Future<void> renew_lease(std::span<const std::string> namespaces = {});
  /// Takes the lease from whoever has it and has the file closed; true once it is.
  Future<bool> recover_lease(std::string_view path);

  // Zones, keys and delegation tokens (security_calls.cc).

  /// The root of the encryption zone that holds `path`, if one does.
  Future<std::optional<std::string>> zone_root(std::string_view path);
  Future<TransferKey> transfer_key();
  /// None on a cluster without security. Its service is left for the caller to set.
  Future<std::optional<Token>> get_token(std::string_view renewer);
  /// Gives the new time of expiry.
  Future<Timestamp> renew_token(const Token& token);
  Future<void> cancel_token(const Token& token);

 private:
  std::string client_name_;
  NameNodeChannel channel_;
};

}  // namespace howdah::hadoop
