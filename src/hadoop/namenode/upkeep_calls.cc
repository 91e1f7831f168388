#include "hadoop/namenode/call.h"
#include "upkeep.upb.h"

namespace howdah::hadoop {
namespace {

void add_type_quotas(const wire_TypeQuotas* quotas, Usage& usage) {
  if (quotas == nullptr) return;
  for (const auto* one : items(wire_TypeQuotas_quotas, quotas)) {
    const auto index = static_cast<std::size_t>(wire_TypeQuotas_One_type(one)) - 1;
    if (index >= storage_type_names.size()) continue;
    usage.by_storage_type[std::string(storage_type_names.at(index))] = {
        .limit = wire_TypeQuotas_One_limit(one), .used = wire_TypeQuotas_One_used(one)};
  }
}

Usage summary_of(const wire_SummaryReply* reply) {
  const wire_Summary* summary = wire_SummaryReply_summary(reply);
  Usage usage{.all = {.length = wire_Summary_length(summary),
                      .files = wire_Summary_files(summary),
                      .directories = wire_Summary_directories(summary),
                      .space = wire_Summary_space(summary)},
              .in_snapshots = {.length = wire_Summary_snapshot_length(summary),
                               .files = wire_Summary_snapshot_files(summary),
                               .directories = wire_Summary_snapshot_directories(summary),
                               .space = wire_Summary_snapshot_space(summary)},
              .erasure_policy = copy(wire_Summary_erasure_policy(summary))};
  usage.names = {.limit = wire_Summary_name_limit(summary),
                 .used = usage.all.files + usage.all.directories};
  usage.space = {.limit = wire_Summary_space_limit(summary), .used = usage.all.space};
  add_type_quotas(wire_Summary_by_type(summary), usage);
  return usage;
}

Usage quotas_of(const wire_QuotasReply* reply) {
  const wire_Quotas* quotas = wire_QuotasReply_quotas(reply);
  Usage usage{
      .names = {.limit = wire_Quotas_name_limit(quotas), .used = wire_Quotas_names(quotas)},
      .space = {.limit = wire_Quotas_space_limit(quotas), .used = wire_Quotas_space(quotas)}};
  add_type_quotas(wire_Quotas_by_type(quotas), usage);
  return usage;
}

Future<std::string> change_snapshots(NameNodeChannel& channel, std::string_view method,
                                     std::string_view path, std::string_view name,
                                     std::optional<std::string_view> new_name = {}) {
  const Arena arena;
  auto* request = wire_SnapshotRequest_new(arena);
  wire_SnapshotRequest_set_path(request, to_wire(path));
  wire_SnapshotRequest_set_name(request, to_wire(name));
  if (new_name) wire_SnapshotRequest_set_new_name(request, to_wire(*new_name));
  return channel.call({.name = method, .effect = Effect::at_most_once},
                      arena.serialize(wire_SnapshotRequest_serialize, request));
}

Future<std::string> call_with_number(NameNodeChannel& channel, const Method& method,
                                     std::string_view path, std::uint64_t number,
                                     std::string_view client = {}) {
  const Arena arena;
  auto* request = wire_NumberRequest_new(arena);
  wire_NumberRequest_set_path(request, to_wire(path));
  wire_NumberRequest_set_number(request, number);
  if (!client.empty()) wire_NumberRequest_set_client(request, to_wire(client));
  return channel.call(method, arena.serialize(wire_NumberRequest_serialize, request));
}

}  // namespace

Future<Usage> NameNode::summary(std::string_view path) {
  return decode(call_with_name(channel_, {.name = "getContentSummary"}, path),
                wire_SummaryReply_parse_ex, summary_of);
}

Future<Usage> NameNode::quota_usage(std::string_view path) {
  return decode(call_with_name(channel_, {.name = "getQuotaUsage"}, path),
                wire_QuotasReply_parse_ex, quotas_of);
}

Future<Capacity> NameNode::capacity() {
  return decode(channel_.call({.name = "getFsStats"}, {}), wire_CapacityReply_parse_ex,
                [](const wire_CapacityReply* reply) {
                  return Capacity{.total = wire_CapacityReply_total(reply),
                                  .used = wire_CapacityReply_used(reply),
                                  .free = wire_CapacityReply_free(reply)};
                });
}

Future<std::string> NameNode::create_snapshot(std::string_view path, std::string_view name) {
  return decode(
      change_snapshots(channel_, "createSnapshot", path, name), wire_SnapshotReply_parse_ex,
      [](const wire_SnapshotReply* reply) { return copy(wire_SnapshotReply_path(reply)); });
}

Future<void> NameNode::delete_snapshot(std::string_view path, std::string_view name) {
  return decode_nothing(change_snapshots(channel_, "deleteSnapshot", path, name));
}

Future<void> NameNode::rename_snapshot(std::string_view path, std::string_view from,
                                       std::string_view to) {
  return decode_nothing(change_snapshots(channel_, "renameSnapshot", path, from, to));
}

Future<bool> NameNode::set_replication(std::string_view path, std::uint16_t replicas) {
  return decode_yes_no(call_with_number(
      channel_, {.name = "setReplication", .effect = Effect::repeatable_change}, path, replicas));
}

Future<bool> NameNode::truncate(std::string_view path, std::uint64_t length) {
  return decode_yes_no(call_with_number(channel_,
                                        {.name = "truncate", .effect = Effect::repeatable_change},
                                        path, length, client_name_));
}

Future<void> NameNode::check_access(std::string_view path, std::uint8_t rights) {
  return decode_nothing(call_with_number(channel_, {.name = "checkAccess"}, path, rights));
}

Future<std::vector<Zone>> NameNode::zones_after(std::int64_t id) {
  const Arena arena;
  auto* request = wire_ZonesRequest_new(arena);
  wire_ZonesRequest_set_after(request, id);
  return decode(channel_.call({.name = "listEncryptionZones"},
                              arena.serialize(wire_ZonesRequest_serialize, request)),
                wire_ZonesReply_parse_ex, [](const wire_ZonesReply* reply) {
                  std::vector<Zone> zones;
                  for (const auto* one : items(wire_ZonesReply_zones, reply)) {
                    zones.push_back({.id = wire_ZonesReply_One_id(one),
                                     .root = copy(wire_ZonesReply_One_root(one))});
                  }
                  return zones;
                });
}

}  // namespace howdah::hadoop
