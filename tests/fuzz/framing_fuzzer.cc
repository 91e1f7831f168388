// RPC replies with the statuses in them, and a DataNode's replies, packets and acknowledgements.
#include "fuzz/fuzzer.h"
#include "fuzz/stand_ins.h"
#include "fuzz/wire_seeds.h"
#include "hadoop/datanode/packet.h"
#include "hadoop/datanode/transfer.h"
#include "hadoop/namenode/statuses.h"
#include "hadoop/rpc/connection.h"
#include "hadoop/rpc/remote_error.h"

namespace howdah::fuzz {
namespace {

using namespace hadoop;

/// All that the client understood, in words.
using Notes = std::vector<std::string>;

const LocatedBlock block{.replicas = {{.ip = "a"}, {.ip = "b"}}};

void check_statuses(std::string_view body) {
  unless_refused({ErrorCode::protocol}, [&] { return entry_in(body); });
  unless_refused({ErrorCode::protocol}, [&] { return listing_in(body); });
  unless_refused({ErrorCode::protocol}, [&] {
    Result<Listing> listing = batched_listing(body, 0);
    if (!listing || listing->packed.count == 0) return false;
    listing->packed.unpack(listing->packed.bytes, listing->entries);
    require(listing->entries.size() == listing->packed.count, "a packed listing keeps its count");
    return true;
  });
}

void hear_namenode(Notes& notes) {
  const RpcConnectionOptions options{.max_reply_size = 1U << 20U,
                                     .state = std::make_shared<SeenState>()};
  RpcConnection connection(ScriptedServer::endpoint(), options, "client");
  while (const std::optional<RpcReply> reply = connection.receive()) {
    notes.push_back(fmt::format("{} {} {}", reply->call_id, options.state->ids().federated,
                                reply->body ? *reply->body : reply->body.error().message()));
    if (!reply->body) std::ignore = remedy_for(reply->body.error());
    if (reply->body) check_statuses(*reply->body);
  }
}

void hear_packets(Notes& notes) {
  net::Stream stream = ScriptedServer::connect();
  const ReadStart start = request_read(stream, "client", block, 1000, 1000);
  while (true) {
    const ReceivedPacket packet = receive_packet(stream, start.checksum);
    notes.push_back(fmt::format("{} {} {}", packet.header.offset, packet.header.last, packet.data));
  }
}

void hear_acknowledgements(Notes& notes) {
  net::Stream stream = ScriptedServer::connect();
  if (const auto fault = request_write(stream, "client", block, {})) {
    require(fault->node < block.replicas.size(), "the node to blame is in the pipeline");
    notes.push_back(fault->cause);
  }
  do {
    while (const std::optional<Ack> ack = take_ack(stream)) {
      notes.push_back(fmt::format("{} {}", ack->sequence, ack->statuses.size()));
    }
  } while (stream.try_receive());
}

void hear_checksum(Notes& notes) {
  net::Stream stream = ScriptedServer::connect();
  notes.push_back(request_checksum(stream, block, std::nullopt, true).bytes);
}

using Hear = void (*)(Notes&);

Notes notes_of(Hear hear, std::string_view bytes, std::size_t step) {
  using enum ErrorCode;
  const ScriptedServer server(bytes, step);
  Notes notes;
  unless_refused({connection, protocol, corrupt, unsupported, io, permission_denied}, [&] {
    hear(notes);
    return true;
  });
  return notes;
}

std::string packet(const PacketHeader& header, std::string_view data, const Checksum& checksum) {
  return packet_prefix(header, data, checksum).append(data);
}

void check_checksums(std::string_view data, std::size_t step) {
  const Checksum checksum{.type = step % 2 == 0 ? ChecksumType::crc32 : ChecksumType::crc32c,
                          .chunk_size = static_cast<std::uint32_t>(step)};
  std::string damaged = packet({}, data, checksum);
  const std::string sound = damaged;
  damaged[damaged.size() - 1 - (step % data.size())] ^= 1;
  const ScriptedServer server(sound + damaged);
  net::Stream stream = ScriptedServer::connect();
  require(receive_packet(stream, checksum).data == data, "a packet reads back");
  require(!unless_refused({ErrorCode::corrupt}, [&] { return receive_packet(stream, checksum); }),
          "a wrong bit is noticed");
}

bool check(Input input) {
  const auto hear =
      input.pick<Hear>({hear_namenode, hear_packets, hear_acknowledgements, hear_checksum});
  const std::size_t step = input.step();
  const Notes notes = notes_of(hear, input.rest(), SIZE_MAX);
  require(notes_of(hear, input.rest(), step) == notes, "replies mean the same however they arrive");
  if (hear == hear_packets && !notes.empty()) check_checksums(input.rest(), step);
  return !notes.empty();
}

std::string rpc_failure(std::uint32_t status, std::string_view exception, std::string_view trace) {
  return framed(delimited(number_field(1, 2) + number_field(2, status) + text_field(4, exception) +
                          text_field(5, trace)));
}

std::vector<std::string> seeds() {
  const std::string success = number_field(1, 0);
  const std::string state = number_field(9, 700) +
                            text_field(10, text_field(1, text_field(1, "ns") + number_field(2, 9)));
  const std::string ack = delimited(number_field(1, 2) + number_field(2, 0) + number_field(2, 2));
  const std::string status =
      text_field(1, number_field(1, 2) + text_field(2, "name") + number_field(3, 300) +
                        text_field(4, number_field(1, 0644)) + text_field(5, "etl") +
                        text_field(6, "data") + number_field(7, 1'800'000'000));
  const std::string listing = status + status + number_field(2, 0);
  std::vector<std::string> all{
      choices({0, 200}) + rpc_reply(0, listing) + rpc_reply(1, text_field(1, listing)),
      choices({0, 2}) + rpc_reply(0, "first") + rpc_reply(1, "", state),
      choices({0, 9}) +
          rpc_failure(1, "java.io.FileNotFoundException", "File does not exist: /a\n\tat a.B.c") +
          rpc_failure(2, "org.apache.hadoop.ipc.StandbyException", "not supported in standby"),
      choices({2, 0}) + delimited(success) + ack + ack,
      choices({2, 4}) + delimited(number_field(1, 5) + text_field(2, "b:0") + text_field(5, "no")),
      choices({3, 1}) +
          delimited(success + text_field(3, number_field(1, 512) + number_field(2, 1) +
                                                text_field(3, "abcd") + number_field(4, 2) +
                                                text_field(5, number_field(1, 2))))};
  for (const std::uint32_t type : {0, 1, 2}) {
    const Checksum checksum = Checksum::from_wire(static_cast<std::int32_t>(type), 8);
    const std::string start =
        text_field(1, number_field(1, type) + number_field(2, 8)) + number_field(2, 1000);
    all.push_back(choices({1, 6}) + delimited(success + text_field(4, start)) +
                  packet({.offset = 1000}, "more than one chunk", checksum) +
                  packet({.offset = 1019, .sequence = 1, .last = true}, "", checksum));
  }
  return all;
}

const Registration registration({.name = "framing", .seeds = seeds, .check = check});

}  // namespace
}  // namespace howdah::fuzz
