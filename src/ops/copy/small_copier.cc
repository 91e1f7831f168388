#include "ops/copy/small_copier.h"

#include <algorithm>
#include <ranges>

#include "base/path.h"
#include "store/batch_commit.h"

namespace howdah {
namespace {

/// A file stays open until it is committed, so some 150 may be: this batch, the next, and those
/// that are being written.
constexpr BatcherOptions committing{.threads = 1, .size = 64, .linger = Duration(5)};
constexpr BatcherOptions fetching{.threads = 4, .size = BatchOpening::max_files};

}  // namespace

SmallCopier::SmallCopier(Copier& copier)
    : copier_(copier),
      commits_(committing, commit),
      fetches_(fetching, [this](std::vector<Pending> files) { fetch(std::move(files)); }) {}

bool SmallCopier::suits(const Entry& entry, const Location& target) {
  if (!is_small_file(entry)) return false;
  if (const std::string_view directory = parent_path(target.path); directory != directory_) {
    directory_ = directory;
    auto* const store = dynamic_cast<BatchCommit*>(target.store.get());
    directory_suits_ = store != nullptr && store->commits_together(directory_);
  }
  return directory_suits_;
}

Future<void> SmallCopier::start(SmallCopy copy) {
  if (!writers_) writers_.emplace(small_files_at_once(*copy.source.store, *copy.target.store));
  Pending file{.copy = std::move(copy), .expected = commits_.expect()};
  Future<void> done = file.done.future();
  if (dynamic_cast<BatchOpening*>(file.copy.source.store.get()) != nullptr) {
    fetches_.add(std::move(file));
  } else {
    write_in_parallel(std::move(file), std::nullopt);
  }
  return done;
}

void SmallCopier::fetch(std::vector<Pending> files) {
  const auto in_one_store = [](const Pending& one, const Pending& other) {
    return one.copy.source.store == other.copy.source.store;
  };
  std::vector<FoundFile> found;
  for (const auto& run : files | std::views::chunk_by(in_one_store)) {
    std::vector<std::string> paths;
    for (const Pending& file : run) paths.push_back(file.copy.source.path);
    auto& store = dynamic_cast<BatchOpening&>(*run.front().copy.source.store);
    std::ranges::move(store.open_several(paths, SourceFile::one_piece), std::back_inserter(found));
  }
  for (auto&& [file, its] : std::views::zip(files, found)) {
    if (its.content) {
      write(std::move(file), std::move(its));
    } else {
      write_in_parallel(std::move(file), std::move(its));
    }
  }
}

void SmallCopier::write_in_parallel(Pending file, std::optional<FoundFile> found) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `start` has made it.
  std::ignore =
      writers_->submit([this, file = std::move(file), found = std::move(found)]() mutable {
        write(std::move(file), std::move(found));
      });
}

void SmallCopier::write(Pending file, std::optional<FoundFile> found) {
  const SmallCopy& copy = file.copy;
  Result<std::unique_ptr<Writer>> written = attempt([&] {
    commits_.wait_for_room();
    const SourceFile source = found ? SourceFile(copy.source, copy.entry, std::move(*found).open())
                                    : SourceFile(copy.source, copy.entry);
    return copier_.stage(source, copy.target, copy.prepare(source));
  });
  if (!written) return file.done.set(std::unexpected(std::move(written).error()));
  commits_.add(
      {.done = std::move(file.done), .store = copy.target.store, .file = *std::move(written)});
}

void SmallCopier::commit(std::vector<Written> files) {
  std::vector<std::unique_ptr<Writer>> writers;
  writers.reserve(files.size());
  for (Written& each : files) writers.push_back(std::move(each.file));
  std::vector<Result<void>> results =
      commit_staged(dynamic_cast<BatchCommit&>(*files.front().store), std::move(writers));
  for (auto&& [each, result] : std::views::zip(files, results)) each.done.set(std::move(result));
}

}  // namespace howdah
