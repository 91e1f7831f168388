#include <algorithm>
#include <array>

#include "attributes.upb.h"
#include "base/text.h"
#include "hadoop/namenode/call.h"

namespace howdah::hadoop {
namespace {

/// In the order of their numbers.
constexpr std::array<std::string_view, 5> name_spaces{"user", "trusted", "security", "system",
                                                      "raw"};

std::int64_t time_on_wire(std::optional<Timestamp> time) {
  return time ? time->time_since_epoch().count() : -1;
}

std::vector<AclEntry> entries_of(const wire_AclReply* reply) {
  std::vector<AclEntry> entries;
  for (const auto* entry : items(wire_AclReply_Acl_entries, wire_AclReply_acl(reply))) {
    const auto kind = static_cast<std::uint32_t>(wire_AclEntry_kind(entry));
    if (kind > std::to_underlying(AclEntry::Kind::other)) {
      fail(ErrorCode::protocol, "the NameNode sent an ACL entry of unknown kind {}", kind);
    }
    entries.push_back({.is_default = wire_AclEntry_scope(entry) != 0,
                       .kind = static_cast<AclEntry::Kind>(kind),
                       .name = copy(wire_AclEntry_name(entry)),
                       .rights = static_cast<std::uint8_t>(wire_AclEntry_rights(entry))});
  }
  return entries;
}

std::vector<ExtendedAttribute> attributes_of(const wire_ExtendedAttributesReply* reply) {
  std::vector<ExtendedAttribute> attributes;
  for (const auto* one : items(wire_ExtendedAttributesReply_attributes, reply)) {
    const auto space = static_cast<std::uint32_t>(wire_ExtendedAttribute_name_space(one));
    if (space >= name_spaces.size()) {
      fail(ErrorCode::protocol, "the NameNode sent an attribute in unknown name space {}", space);
    }
    attributes.push_back(
        {.name = fmt::format("{}.{}", name_spaces[space], view(wire_ExtendedAttribute_name(one))),
         .value = copy(wire_ExtendedAttribute_value(one))});
  }
  return attributes;
}

void fill_name(wire_ExtendedAttribute* out, std::string_view name) {
  const std::size_t dot = name.find('.');
  const auto* space = std::ranges::find(name_spaces, to_lower(name.substr(0, dot)));
  if (space == name_spaces.end() || dot >= name.size() - 1) {
    fail(ErrorCode::usage, "an extended attribute's name must be like user.NAME, and '{}' is not",
         name);
  }
  wire_ExtendedAttribute_set_name_space(out,
                                        static_cast<std::int32_t>(space - name_spaces.begin()));
  wire_ExtendedAttribute_set_name(out, to_wire(name.substr(dot + 1)));
}

Future<void> send_acl(NameNodeChannel& channel, std::string_view method, std::string_view path,
                      std::span<const AclEntry> entries) {
  const Arena arena;
  auto* request = wire_AclRequest_new(arena);
  wire_AclRequest_set_path(request, to_wire(path));
  for (const AclEntry& entry : entries) {
    auto* out = wire_AclRequest_add_entries(request, arena);
    wire_AclEntry_set_kind(out, std::to_underlying(entry.kind));
    wire_AclEntry_set_scope(out, entry.is_default ? 1 : 0);
    wire_AclEntry_set_rights(out, entry.rights);
    if (!entry.name.empty()) wire_AclEntry_set_name(out, to_wire(entry.name));
  }
  return decode_nothing(channel.call({.name = method, .effect = Effect::repeatable_change},
                                     arena.serialize(wire_AclRequest_serialize, request)));
}

/// Makes a call about one extended attribute, which it gives by name alone.
Future<std::string> name_attribute(NameNodeChannel& channel, const Method& method,
                                   std::string_view path, std::string_view name) {
  const Arena arena;
  auto* request = wire_SetExtendedAttributeRequest_new(arena);
  wire_SetExtendedAttributeRequest_set_path(request, to_wire(path));
  fill_name(wire_SetExtendedAttributeRequest_mutable_attribute(request, arena), name);
  return channel.call(method, arena.serialize(wire_SetExtendedAttributeRequest_serialize, request));
}

}  // namespace

Future<void> NameNode::set_times(std::string_view path, std::optional<Timestamp> modified,
                                 std::optional<Timestamp> accessed) {
  const Arena arena;
  auto* request = wire_SetTimesRequest_new(arena);
  wire_SetTimesRequest_set_path(request, to_wire(path));
  wire_SetTimesRequest_set_modified(request, time_on_wire(modified));
  wire_SetTimesRequest_set_accessed(request, time_on_wire(accessed));
  return decode_nothing(channel_.call({.name = "setTimes", .effect = Effect::repeatable_change},
                                      arena.serialize(wire_SetTimesRequest_serialize, request)));
}

Future<void> NameNode::set_owner(std::string_view path, std::string_view owner,
                                 std::string_view group) {
  const Arena arena;
  auto* request = wire_SetOwnerRequest_new(arena);
  wire_SetOwnerRequest_set_path(request, to_wire(path));
  if (!owner.empty()) wire_SetOwnerRequest_set_owner(request, to_wire(owner));
  if (!group.empty()) wire_SetOwnerRequest_set_group(request, to_wire(group));
  return decode_nothing(channel_.call({.name = "setOwner", .effect = Effect::repeatable_change},
                                      arena.serialize(wire_SetOwnerRequest_serialize, request)));
}

Future<void> NameNode::set_mode(std::string_view path, std::uint16_t mode) {
  // HDFS has the sticky bit, and no set-id bits.
  constexpr unsigned mode_bits = 01777;
  const Arena arena;
  auto* request = wire_SetModeRequest_new(arena);
  wire_SetModeRequest_set_path(request, to_wire(path));
  wire_Mode_set_bits(wire_SetModeRequest_mutable_mode(request, arena), mode & mode_bits);
  return decode_nothing(
      channel_.call({.name = "setPermission", .effect = Effect::repeatable_change},
                    arena.serialize(wire_SetModeRequest_serialize, request)));
}

Future<std::vector<AclEntry>> NameNode::acl(std::string_view path) {
  return decode(call_with_name(channel_, {.name = "getAclStatus"}, path), wire_AclReply_parse_ex,
                entries_of);
}

Future<void> NameNode::set_acl(std::string_view path, std::span<const AclEntry> entries) {
  return send_acl(channel_, "setAcl", path, entries);
}

Future<void> NameNode::edit_acl(std::string_view path, AclEdit edit,
                                std::span<const AclEntry> entries) {
  return send_acl(channel_, acl_edit_name(edit), path, entries);
}

Future<void> NameNode::remove_acl(std::string_view path) {
  return decode_nothing(
      call_with_name(channel_, {.name = "removeAcl", .effect = Effect::repeatable_change}, path));
}

Future<std::vector<ExtendedAttribute>> NameNode::extended_attributes(std::string_view path) {
  return decode(call_with_name(channel_, {.name = "getXAttrs"}, path),
                wire_ExtendedAttributesReply_parse_ex, attributes_of);
}

Future<void> NameNode::set_extended_attribute(std::string_view path,
                                              const ExtendedAttribute& attribute) {
  constexpr std::uint32_t new_or_not = 3;
  const Arena arena;
  auto* request = wire_SetExtendedAttributeRequest_new(arena);
  wire_SetExtendedAttributeRequest_set_path(request, to_wire(path));
  auto* out = wire_SetExtendedAttributeRequest_mutable_attribute(request, arena);
  fill_name(out, attribute.name);
  // Some attributes are mere marks, and the server refuses even an empty value for them.
  if (!attribute.value.empty()) wire_ExtendedAttribute_set_value(out, to_wire(attribute.value));
  wire_SetExtendedAttributeRequest_set_flags(request, new_or_not);
  return decode_nothing(
      channel_.call({.name = "setXAttr", .effect = Effect::at_most_once},
                    arena.serialize(wire_SetExtendedAttributeRequest_serialize, request)));
}

Future<std::string> NameNode::extended_attribute(std::string_view path, std::string_view name) {
  return decode(name_attribute(channel_, {.name = "getXAttrs"}, path, name),
                wire_ExtendedAttributesReply_parse_ex,
                [](const wire_ExtendedAttributesReply* reply) {
                  const std::vector<ExtendedAttribute> found = attributes_of(reply);
                  return found.empty() ? std::string() : found.front().value;
                });
}

Future<void> NameNode::remove_extended_attribute(std::string_view path, std::string_view name) {
  return decode_nothing(name_attribute(
      channel_, {.name = "removeXAttr", .effect = Effect::at_most_once}, path, name));
}

}  // namespace howdah::hadoop
