#include "store/hdfs/hdfs_batches.h"

#include <ranges>

#include "hadoop/client/small_blocks.h"
#include "hadoop/rpc/awaited.h"
#include "store/hdfs/hdfs_files.h"

namespace howdah {
namespace {

/// Whether the file's bytes are just those of its blocks.
bool is_plain(const hadoop::FileLayout& file) {
  return !file.is_open && !file.open_block && !file.encoding.erasure && !file.encoding.encryption;
}

/// Null unless one small block is all of the file.
const hadoop::LocatedBlock* only_block(const hadoop::FileLayout& file, std::uint64_t small) {
  const bool suits = is_plain(file) && file.length > 0 && file.length <= small &&
                     file.blocks.size() == 1 && file.blocks.front().block.length == file.length;
  return suits ? &file.blocks.front() : nullptr;
}

}  // namespace

std::vector<FoundFile> HdfsBatchOpening::open_several(std::span<const std::string> paths,
                                                      std::uint64_t small) {
  std::vector<Result<hadoop::FileLayout>> layouts = locate_several(paths);
  std::vector<const hadoop::LocatedBlock*> blocks;
  blocks.reserve(paths.size());
  for (const auto& layout : layouts)
    blocks.push_back(layout ? only_block(*layout, small) : nullptr);
  std::vector<std::optional<std::string>> contents =
      hadoop::fetch_small_blocks(calls_.session(), blocks);
  throw_if_cancelled();

  std::vector<FoundFile> found(paths.size());
  for (auto&& [file, path, layout, content] : std::views::zip(found, paths, layouts, contents)) {
    if (!layout) {
      file.content = std::unexpected(
          about_path(layout.error(), calls_.full_name(path), Ancestors::must_exist));
    } else if (content || (is_plain(*layout) && layout->length == 0)) {
      file.content = std::move(content).value_or("");
    } else {
      file.finish = [this, path, layout = *std::move(layout)]() mutable {
        return calls_.run(path, Ancestors::must_exist, [&] {
          return open_hdfs_file(calls_.cluster(), path, calls_.full_name(path), std::move(layout));
        });
      };
    }
  }
  return found;
}

std::vector<Result<hadoop::FileLayout>> HdfsBatchOpening::locate_several(
    std::span<const std::string> paths) {
  std::optional<hadoop::AwaitedCalls> alone;
  if (paths.size() == 1) alone.emplace();
  std::vector<Future<hadoop::FileLayout>> calls;
  calls.reserve(paths.size());
  for (const std::string& path : paths) {
    calls.push_back(HdfsCalls::settle(attempt([&] {
      require_hdfs_name(path);
      return calls_.namenode().locate(path);
    })));
  }
  // Needed to reach a DataNode; this way it shares the round trip.
  const Result<void> ready = attempt([&] { calls_.session().server_defaults(); });
  std::vector<Result<hadoop::FileLayout>> layouts;
  layouts.reserve(paths.size());
  for (auto& call : calls) layouts.push_back(ready.and_then([&] { return call.result(); }));
  return layouts;
}

}  // namespace howdah
