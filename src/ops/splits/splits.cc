#include "howdah/splits.h"

#include <algorithm>

#include "base/call_window.h"
#include "base/worker_pool.h"
#include "connection/connections.h"
#include "ops/table/select_files.h"
#include "rows/bytes/codec.h"
#include "rows/stored/formats.h"
#include "rows/stored/partitioner.h"
#include "store/facet.h"

namespace howdah {
namespace {

constexpr unsigned max_parts = 1'000'000;
constexpr std::uint64_t usual_partition = std::uint64_t{128} << 20;
/// A file this many times smaller than a partition is not worth cutting, nor opening to see if it
/// can be cut.
constexpr std::uint64_t small_share = 16;

struct File {
  std::string path;
  table::Listed listed;
  bool splittable = false;

  [[nodiscard]] std::unique_ptr<Reader> open(Store& store) const {
    return rows::StoredFile{.path = path, .entry = listed.entry()}.open(store);
  }
};

/// Calls `look(file)`, in parallel, for those that `wanted(file)`.
void look_into(Store& store, std::vector<File>& files, const auto& wanted, const auto& look) {
  const std::size_t width = store.capabilities().transfer_concurrency;
  WorkerPool pool(width);
  CallWindow<File*, void> calls(2 * width, [](File*, const Result<void>& done) { unwrap(done); });
  for (File& file : files) {
    if (wanted(file)) calls.add(&file, pool.submit([&] { look(file); }));
  }
  calls.drain();
}

void measure_links(Store& store, std::vector<File>& files) {
  look_into(
      store, files, [](const File& file) { return file.listed.type == EntryType::link; },
      [&](File& file) { file.listed.size = file.open(store)->size(); });
}

void find_splittable(Store& store, std::vector<File>& files, std::uint64_t least_size,
                     const rows::ReadOptions& how) {
  look_into(
      store, files, [&](const File& file) { return file.listed.size > least_size; },
      [&](File& file) {
        const std::unique_ptr<Reader> reader = file.open(store);
        std::string head(std::min<std::uint64_t>(reader->size(), rows::sniffed_size), '\0');
        reader->read(0, head);
        file.splittable = rows::is_splittable(store.url(file.path), head, how);
      });
}

rows::Partitioner locate(const Location& root, const std::vector<File>& files) {
  using Blocks = std::vector<BlockLocation>;
  rows::Partitioner partitioner;
  CallWindow<const File*, Blocks> calls(
      root.store->capabilities().metadata_concurrency,
      [&](const File* file, Result<Blocks> blocks) {
        partitioner.add(file->listed.size, file->splittable,
                        unwrap(std::move(blocks).transform_error(rows::since_listing)));
      });
  for (const File& file : files) {
    const auto store = find_facet<BlockLocations>({.store = root.store, .path = file.path});
    calls.add(&file, store && file.listed.size > 0 ? (*store)->locate_blocks(store->path)
                                                   : Future<Blocks>(Blocks()));
  }
  calls.drain();
  return partitioner;
}

}  // namespace

SplitsResult splits(const Client& client, const SplitsOptions& options) {
  if (options.parts > max_parts) fail(ErrorCode::usage, "--parts is at most {}", max_parts);
  rows::ReadOptions how;
  if (!options.codec_extension.empty()) {
    // Nothing is decompressed here, so it needs no program.
    how.codec = std::make_shared<rows::Codec>(
        rows::Codec{.name = "custom", .extension = options.codec_extension});
  }
  const table::Selection selection{.hidden = options.hidden,
                                   .recursive = options.recursive,
                                   .globs = GlobSet(options.globs),
                                   .codec = how.codec.get()};
  const Location root = client.connections().resolve(options.path, Intent::read);
  Store& store = *root.store;
  std::vector<File> files;
  for (table::TableFile& file : table::select_files(root, selection)) {
    files.push_back({.path = std::move(file.path), .listed = std::move(file.listed)});
  }
  measure_links(store, files);
  std::uint64_t total = 0;
  for (const File& file : files) total += file.listed.size;
  const std::uint64_t by_size = (total + usual_partition - 1) / usual_partition;
  const std::uint64_t count =
      options.parts > 0 ? options.parts : std::clamp<std::uint64_t>(by_size, 1, max_parts);
  if (count > 1) find_splittable(store, files, total / count / small_share, how);

  SplitsResult result{.path = root.url()};
  for (rows::Partition& partition : locate(root, files).divide(count)) {
    Split& split = result.splits.emplace_back(Split{.bytes = partition.bytes,
                                                    .hosts = std::move(partition.hosts),
                                                    .racks = std::move(partition.racks)});
    for (const rows::Piece& piece : partition.pieces) {
      split.pieces.push_back({.path = store.url(files[piece.file].path),
                              .offset = piece.offset,
                              .length = piece.length});
    }
  }
  return result;
}

}  // namespace howdah
