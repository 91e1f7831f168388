#include "howdah/splits.h"

#include <algorithm>

#include "base/call_window.h"
#include "base/worker_pool.h"
#include "connection/connections.h"
#include "ops/splits/partitions.h"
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

void check_parts(unsigned parts) {
  if (parts > max_parts) fail(ErrorCode::usage, "--parts is at most {}", max_parts);
}

struct File {
  std::string path;
  table::Listed listed;
  bool splittable = false;

  [[nodiscard]] std::unique_ptr<Reader> open(Store& store) const {
    return rows::StoredFile{.path = path, .entry = listed.entry()}.open(store);
  }
};

std::vector<File> uncut(const std::vector<table::TableFile>& files) {
  std::vector<File> all;
  all.reserve(files.size());
  for (const table::TableFile& file : files)
    all.push_back({.path = file.path, .listed = file.listed});
  return all;
}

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

rows::Partitioner locate(const std::shared_ptr<Store>& store, const std::vector<File>& files) {
  using Blocks = std::vector<BlockLocation>;
  rows::Partitioner partitioner;
  CallWindow<const File*, Blocks> calls(
      store->capabilities().metadata_concurrency, [&](const File* file, Result<Blocks> blocks) {
        partitioner.add(file->listed.size, file->splittable,
                        unwrap(std::move(blocks).transform_error(rows::since_listing)));
      });
  for (const File& file : files) {
    const auto facet = find_facet<BlockLocations>({.store = store, .path = file.path});
    calls.add(&file, facet && file.listed.size > 0 ? (*facet)->locate_blocks(facet->path)
                                                   : Future<Blocks>(Blocks()));
  }
  calls.drain();
  return partitioner;
}

}  // namespace

std::vector<rows::Partition> plan_partitions(const std::shared_ptr<Store>& store,
                                             const std::vector<table::TableFile>& files,
                                             unsigned parts, const rows::ReadOptions& how) {
  check_parts(parts);
  std::vector<File> all = uncut(files);
  measure_links(*store, all);
  std::uint64_t total = 0;
  for (const File& file : all) total += file.listed.size;
  const std::uint64_t by_size = (total + usual_partition - 1) / usual_partition;
  const std::uint64_t count = parts > 0 ? parts : std::clamp<std::uint64_t>(by_size, 1, max_parts);
  // Only the reader of a whole file recodes it, or passes over its first lines.
  if (count > 1 && how.encoding.empty() && how.skip_lines == 0) {
    find_splittable(*store, all, total / count / small_share, how);
  }
  return locate(store, all).divide(count);
}

std::vector<rows::Partition> plan_whole_files(const std::shared_ptr<Store>& store,
                                              const std::vector<table::TableFile>& files,
                                              std::size_t parts) {
  return locate(store, uncut(files)).divide(parts);
}

SplitsResult splits(const Client& client, const SplitsOptions& options) {
  check_parts(options.parts);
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
  const std::vector<table::TableFile> files = table::select_files(root, selection);

  SplitsResult result{.path = root.url()};
  for (rows::Partition& partition : plan_partitions(root.store, files, options.parts, how)) {
    Split& split = result.splits.emplace_back(Split{.bytes = partition.bytes,
                                                    .hosts = std::move(partition.hosts),
                                                    .racks = std::move(partition.racks)});
    for (const rows::Piece& piece : partition.pieces) {
      split.pieces.push_back({.path = root.store->url(files[piece.file].path),
                              .offset = piece.offset,
                              .length = piece.length});
    }
  }
  return result;
}

}  // namespace howdah
