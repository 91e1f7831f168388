#include "store/webhdfs/features.h"

#include <algorithm>

#include "base/acl_text.h"
#include "base/hex.h"

namespace howdah::webhdfs {
namespace {

template <class Convert>
auto reply_as(Future<Json> reply, Convert convert) {
  return reply.map([convert](Result<Json> json) { return convert(unwrap(std::move(json))); });
}

bool yes_or_no(const Json& reply) { return reply["boolean"].flag(); }

Call put(std::string_view op, const std::string& path, bool once = false) {
  return {.method = "PUT", .op = op, .path = path, .once = once};
}

Call with_acl(Call call, const std::vector<AclEntry>& entries, bool with_rights = true) {
  std::string list;
  for (const AclEntry& entry : entries) {
    list.append(list.empty() ? "" : ",").append(format_acl_entry(entry, with_rights));
  }
  return std::move(call).with("aclspec", list);
}

Call attributes_call(const std::string& path) {
  return Call{.op = "GETXATTRS", .path = path}.with("encoding", "hex");
}

std::string bytes_of(std::string_view digits) {
  std::optional<std::string> bytes = decode_hex(digits.substr(digits.starts_with("0x") ? 2 : 0));
  if (!bytes) fail(ErrorCode::protocol, "the server sent a value that is not hexadecimal");
  return *std::move(bytes);
}

std::vector<ExtendedAttribute> attributes_of(const Json& reply) {
  std::vector<ExtendedAttribute> attributes;
  for (const Json& one : reply["XAttrs"].items()) {
    attributes.push_back(
        {.name = one["name"].text(), .value = bytes_of(one["value"].text_or_empty())});
  }
  return attributes;
}

Usage usage_of(const Json& reply) {
  const Json summary = reply["ContentSummary"];
  const auto number = [&](std::string_view key) {
    return summary[key] ? summary[key].number() : 0;
  };
  Usage usage{.all = {.length = number("length"),
                      .files = number("fileCount"),
                      .directories = number("directoryCount"),
                      .space = number("spaceConsumed")},
              .in_snapshots = {.length = number("snapshotLength"),
                               .files = number("snapshotFileCount"),
                               .directories = number("snapshotDirectoryCount"),
                               .space = number("snapshotSpaceConsumed")},
              .erasure_policy = summary["ecPolicy"].text_or_empty()};
  usage.names = {.limit = summary["quota"].number(),
                 .used = usage.all.files + usage.all.directories};
  usage.space = {.limit = summary["spaceQuota"].number(), .used = usage.all.space};
  for (const std::string_view type : storage_type_names) {
    if (const Json quota = summary["typeQuota"][type]) {
      usage.by_storage_type[std::string(type)] = {.limit = quota["quota"].number(),
                                                  .used = quota["consumed"].number()};
    }
  }
  return usage;
}

}  // namespace

Future<Json> Features::send(Call call) {
  const std::string path = call.path;
  return ask(path, [call = std::move(call)](Service& service) { return service.call(call); });
}

Future<void> Features::change(Call call) {
  return reply_as(send(std::move(call)), [](const Json&) {});
}

Future<void> Features::set_times(const std::string& path, std::optional<Timestamp> modified,
                                 std::optional<Timestamp> accessed) {
  const auto text = [](std::optional<Timestamp> time) {
    return std::to_string(time ? time->time_since_epoch().count() : -1);
  };
  return change(put("SETTIMES", path)
                    .with("modificationtime", text(modified))
                    .with("accesstime", text(accessed)));
}

Future<void> Features::set_owner(const std::string& path, const std::string& owner,
                                 const std::string& group) {
  Call call = put("SETOWNER", path);
  if (!owner.empty()) call = std::move(call).with("owner", owner);
  if (!group.empty()) call = std::move(call).with("group", group);
  return change(std::move(call));
}

Future<void> Features::set_mode(const std::string& path, std::uint16_t mode) {
  return change(put("SETPERMISSION", path).with("permission", fmt::format("{:o}", mode & 01777U)));
}

Future<std::vector<AclEntry>> Features::acl(const std::string& path) {
  return reply_as(send({.op = "GETACLSTATUS", .path = path}), [](const Json& reply) {
    std::vector<AclEntry> entries;
    for (const Json& entry : reply["AclStatus"]["entries"].items())
      entries.push_back(parse_acl_entry(entry.text()));
    return entries;
  });
}

Future<void> Features::set_acl(const std::string& path, const std::vector<AclEntry>& entries) {
  return change(with_acl(put("SETACL", path), entries));
}

Future<void> Features::remove_acl(const std::string& path) {
  return change(put("REMOVEACL", path));
}

Future<void> Features::edit_acl(const std::string& path, AclEdit edit,
                                const std::vector<AclEntry>& entries) {
  if (edit == AclEdit::remove_defaults) return change(put("REMOVEDEFAULTACL", path));
  const bool merges = edit == AclEdit::merge;
  return change(
      with_acl(put(merges ? "MODIFYACLENTRIES" : "REMOVEACLENTRIES", path), entries, merges));
}

Future<std::vector<ExtendedAttribute>> Features::extended_attributes(const std::string& path) {
  return reply_as(send(attributes_call(path)), attributes_of);
}

Future<std::string> Features::extended_attribute(const std::string& path, const std::string& name) {
  return reply_as(send(attributes_call(path).with("xattr.name", name)), [](const Json& reply) {
    const std::vector<ExtendedAttribute> found = attributes_of(reply);
    return found.empty() ? std::string() : found.front().value;
  });
}

Future<void> Features::set_extended_attribute(const std::string& path,
                                              const ExtendedAttribute& attribute) {
  Call call =
      put("SETXATTR", path).with("xattr.name", attribute.name).with("flag", "CREATE,REPLACE");
  if (!attribute.value.empty())
    call = std::move(call).with("xattr.value", "0x" + encode_hex(attribute.value));
  return change(std::move(call));
}

Future<void> Features::remove_extended_attribute(const std::string& path, const std::string& name) {
  return change(put("REMOVEXATTR", path, true).with("xattr.name", name));
}

Future<void> Features::check_access(const std::string& path, std::uint8_t rights) {
  return change(Call{.op = "CHECKACCESS", .path = path}.with("fsaction", format_rights(rights)));
}

Future<Usage> Features::summary(const std::string& path) {
  return reply_as(send({.op = "GETCONTENTSUMMARY", .path = path}), usage_of);
}

Future<Usage> Features::quota_usage(const std::string& path) { return summary(path); }

Future<Capacity> Features::capacity() {
  return reply_as(send({.op = "GETSTATUS", .path = "/"}), [](const Json& reply) {
    const Json status = reply["FsStatus"];
    return Capacity{.total = status["capacity"].number(),
                    .used = status["used"].number(),
                    .free = status["remaining"].number()};
  });
}

Future<std::string> Features::create_snapshot(const std::string& path, const std::string& name) {
  return reply_as(send(put("CREATESNAPSHOT", path, true).with("snapshotname", name)),
                  [](const Json& reply) { return reply["Path"].text(); });
}

Future<void> Features::delete_snapshot(const std::string& path, const std::string& name) {
  return change(Call{.method = "DELETE", .op = "DELETESNAPSHOT", .path = path, .once = true}.with(
      "snapshotname", name));
}

Future<void> Features::rename_snapshot(const std::string& path, const std::string& from,
                                       const std::string& to) {
  return change(
      put("RENAMESNAPSHOT", path, true).with("oldsnapshotname", from).with("snapshotname", to));
}

Future<bool> Features::set_replication(const std::string& path, std::uint16_t replicas) {
  return reply_as(send(put("SETREPLICATION", path).with("replication", std::to_string(replicas))),
                  yes_or_no);
}

Future<bool> Features::truncate(const std::string& path, std::uint64_t length) {
  return reply_as(send(Call{.method = "POST", .op = "TRUNCATE", .path = path}.with(
                      "newlength", std::to_string(length))),
                  yes_or_no);
}

Future<void> Features::concat(const std::string& path, const std::vector<std::string>& parts) {
  std::string list;
  for (const std::string& part : parts) {
    // The server would take it for two paths.
    if (part.contains(',')) {
      return Future<void>(std::unexpected(
          make_error(ErrorCode::unsupported,
                     "{}: WebHDFS cannot join a file with a comma in its path", part)));
    }
    list.append(list.empty() ? "" : ",").append(part);
  }
  return change(
      Call{.method = "POST", .op = "CONCAT", .path = path, .once = true}.with("sources", list));
}

std::vector<std::string> Features::further_trashes() { return {}; }

FileChecksum Features::served_checksum(const std::string& path) {
  const auto fetch = [path](Service& service) {
    Route route;
    std::string body;
    net::read_body(*service.download({.op = "GETFILECHECKSUM", .path = path}, route), body,
                   longest_reply);
    return Json::parse(body);
  };
  const Json sum = ask(path, fetch).get()["FileChecksum"];
  FileChecksum checksum{.algorithm = sum["algorithm"].text(),
                        .bytes = bytes_of(sum["bytes"].text())};
  // The server sends all of a buffer, of which this much is used.
  checksum.bytes.resize(std::min<std::size_t>(checksum.bytes.size(), sum["length"].number()));
  return checksum;
}

}  // namespace howdah::webhdfs
