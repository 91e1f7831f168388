// probe_blocks
//
// The least that moves large files and streams of messages: no checks of what is read, no recovery,
// no temporary names and no output. Blocks are still synced, as howdah has them.

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <future>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "connection/cluster_settings.h"
#include "drivers/serving.h"
#include "hadoop/client/block_writer.h"
#include "hadoop/datanode/transfer.h"
#include "probes/spread.h"

namespace {

using bench::spread;
using namespace howdah;
using namespace howdah::hadoop;

constexpr std::size_t packet_size = std::size_t{256} << 10U;
constexpr std::uint64_t block_size = std::uint64_t{128} << 20U;
constexpr NewFile plain_file{
    .mode = {.requested = 0644}, .replication = 1, .block_size = block_size};

void discard_block(Session& session, const LocatedBlock& block) {
  const auto stream = session.datanodes.connect(block.replicas.front(), block.token);
  stream->read_ahead(packet_size);
  const Checksum checksum = request_read(*stream, "probe", block, 0, block.block.length).checksum;
  for (std::uint64_t left = block.block.length; left > 0;) {
    stream->expect(left);
    left -= receive_packet(*stream, checksum, false).data.size();
  }
}

/// A plain file is one stream, in order. Sealed and striped blocks all come at once.
std::uint64_t read(Session& session, const std::string& path) {
  FileLayout layout = session.namenode.locate(path).get();
  std::vector<LocatedBlock> blocks;
  const std::optional<ErasurePolicy>& erasure = layout.encoding.erasure;
  for (LocatedBlock& block : layout.blocks) {
    for (std::size_t index = 0; erasure && index < erasure->data_blocks; ++index) {
      blocks.push_back(erasure->internal_block(block, index));
    }
    if (!erasure) blocks.push_back(std::move(block));
  }
  std::erase_if(blocks, [](const LocatedBlock& block) { return block.block.length == 0; });
  const bool is_plain = !erasure && !session.settings.datanodes.is_secure;
  spread(blocks.size(), is_plain ? 1 : blocks.size(),
         [&](std::size_t index) { discard_block(session, blocks[index]); });
  return layout.length;
}

/// A new file of one block. No packet is kept, and acknowledgements are read only at the end.
class OneBlockFile {
 public:
  OneBlockFile(Session& session, const std::string& path)
      : session_(session),
        checksum_(Checksum::from_wire(session.server_defaults().checksum_type,
                                      session.server_defaults().chunk_size)),
        file_(session.namenode.create(path, plain_file).get()),
        block_(add_block(session, file_, std::nullopt, {})),
        stream_(session.datanodes.connect(block_.replicas.front(), block_.token)) {
    if (request_write(*stream_, "probe", block_, {.checksum = checksum_, .block_size = block_size}))
      throw std::runtime_error("the DataNode refuses the block");
  }

  /// All but the last must be whole chunks.
  void send(std::string_view data, bool last = false) {
    const std::string header = packet_prefix(
        {.offset = block_.block.length, .sequence = packets_++, .last = last, .sync = last}, data,
        checksum_);
    block_.block.length += data.size();
    for (std::string_view prefix = header; !prefix.empty() || !data.empty();) {
      const std::size_t sent = stream_->try_send(prefix, data);
      if (sent == 0 && !stream_->try_receive()) std::ignore = stream_->wait(true, no_deadline);
      data.remove_prefix(sent - std::min(sent, prefix.size()));
      prefix.remove_prefix(std::min(sent, prefix.size()));
    }
  }

  void close() {
    send({}, true);
    while (packets_ > 0) {
      take_ack(*stream_) ? void(--packets_) : void(stream_->peek(stream_->received().size() + 1));
    }
    while (!session_.namenode.complete(file_, block_.block).get()) ::usleep(500);
  }

 private:
  Session& session_;
  Checksum checksum_;
  OpenFile file_;
  LocatedBlock block_;
  std::unique_ptr<net::Stream> stream_;
  std::int64_t packets_ = 0;
};

class MappedFile {
 public:
  explicit MappedFile(const std::string& path) : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
    size_ = static_cast<std::size_t>(::lseek(file_.get(), 0, SEEK_END));
    start_ = ::mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_.get(), 0);
    if (start_ == MAP_FAILED) throw std::runtime_error("cannot map " + path);
  }
  ~MappedFile() { ::munmap(start_, size_); }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  Descriptor file_;
  std::size_t size_ = 0;
  void* start_ = nullptr;
};

/// A file for each block, four at a time, joined at the end.
std::uint64_t put(Session& session, std::string_view bytes, const std::string& target) {
  std::vector<std::string> paths{target};
  while (paths.size() * block_size < bytes.size()) {
    paths.push_back(fmt::format("{}.{}", target, paths.size()));
  }
  spread(paths.size(), 4, [&](std::size_t index) {
    OneBlockFile file(session, paths[index]);
    const std::string_view block = bytes.substr(index * block_size, block_size);
    for (std::size_t at = 0; at < block.size(); at += packet_size) {
      file.send(block.substr(at, packet_size));
    }
    file.close();
  });
  paths.erase(paths.begin());
  if (!paths.empty()) session.namenode.join(target, paths).get();
  return bytes.size();
}

/// Takes the value out of `"key": "value"`, trusting that nothing is escaped.
std::string_view take_value(std::string_view& text) {
  std::string_view value;
  for (int quote = 0; quote < 4; ++quote) {
    value = text.substr(0, text.find('"'));
    text.remove_prefix(value.size() + 1);
  }
  return value;
}

std::uint64_t write_messages(Session& session, std::string_view text, const std::string& target) {
  struct Lane {
    std::shared_future<std::shared_ptr<OneBlockFile>> file;
    std::string bytes;
  };
  constexpr std::size_t piece = packet_size / 2;
  std::deque<Lane> lanes;
  std::unordered_map<std::string_view, Lane*> by_name;
  std::uint64_t count = 0;
  for (; text.contains('"'); ++count) {
    const std::string_view name = take_value(text);
    Lane*& lane = by_name[name];
    if (lane == nullptr) {
      lane = &lanes.emplace_back(std::async(std::launch::async, [&, name] {
        return std::make_shared<OneBlockFile>(session, fmt::format("{}/{}", target, name));
      }));
    }
    lane->bytes.append(take_value(text)) += '\n';
    if (lane->bytes.size() < piece) continue;
    lane->file.get()->send(std::string_view(lane->bytes).substr(0, piece));
    lane->bytes.erase(0, piece);
  }
  spread(lanes.size(), 16, [&](std::size_t index) {
    const Lane& lane = lanes[index];
    if (!lane.bytes.empty()) lane.file.get()->send(lane.bytes);
    lane.file.get()->close();
  });
  return count;
}

}  // namespace

int main() {
  std::map<std::string, Cluster> clusters;
  return bench::serve([&](const bench::Job& job) {
    if (!clusters.contains(job.url)) {
      const ClientOptions options;
      const Configuration configuration = load_configuration(options, Ambient::used);
      clusters.try_emplace(job.url,
                           read_settings(configuration, job.url.substr(job.url.rfind('/') + 1),
                                         choose_identity(options, configuration, Ambient::used)));
    }
    Session& session = clusters.at(job.url).session();
    if (job.kind == "read") return read(session, job.source);
    const MappedFile source(job.source);
    return (job.kind == "put" ? put : write_messages)(session, source.bytes(), job.target);
  });
}
