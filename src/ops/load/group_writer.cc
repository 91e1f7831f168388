#include "ops/load/group_writer.h"

#include <algorithm>

#include "base/call_window.h"
#include "rows/convert.h"
#include "rows/held_rows.h"

namespace howdah {
namespace {

/// The files that are open at once. Each holds a few MiB on its way to the store.
constexpr std::size_t max_open = 8;
constexpr std::size_t read_size = std::size_t{4} << 20;

}  // namespace

void GroupWriter::write(const GroupPack& pack) {
  for (const auto& [key, arrived] : pack.groups()) {
    const auto [known, is_new] = index_of_.try_emplace(arrived.directory, groups_.size());
    if (is_new) groups_.push_back({.directory = arrived.directory});
    if (groups_.size() > max_groups) {
      fail(ErrorCode::limit,
           "--partition-by gives more than {} partitions, such as {}; choose a column with fewer "
           "values",
           max_groups, arrived.directory);
    }
    groups_[known->second].held.append(arrived.rows.view());
    held_bytes_ += arrived.rows.size();
  }
  if (held_bytes_ >= memory_) make_room();
}

void GroupWriter::make_room() {
  const auto is_large = [&](const Group& group) {
    return parts_ == 0 && group.spilled == 0 && group.held.size() >= held_bytes_ / max_open;
  };
  Run run{.start = scratch_size_};
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    if (is_large(group)) {
      pour(i, 0);
      close_heaviest();
    } else if (group.files) {
      // In sorted input, this is the end of its rows.
      pour(i, 0);
      written_bytes_ += close(group);
    } else if (group.held.size() > 0) {
      if (!scratch_) scratch_ = store_.create(load_.scratch_path(), {.temporary = true});
      scratch_->write(group.held.view());
      scratch_size_ += group.held.size();
      group.spilled += group.held.size();
      group.held = rows::Buffer();
    }
    run.ends.push_back(static_cast<std::uint32_t>(scratch_size_ - run.start));
  }
  if (scratch_size_ > run.start) runs_.push_back(std::move(run));
  held_bytes_ = 0;
}

/// Some formats keep much of a file in memory until it is closed.
void GroupWriter::close_heaviest() {
  const auto pending = [](const Group& group) {
    return group.files ? group.files->pending_bytes() : 0;
  };
  std::size_t total = 0;
  for (const Group& group : groups_) total += pending(group);
  Group& heaviest = *std::ranges::max_element(groups_, {}, pending);
  if (total > memory_ && total > pending(heaviest)) written_bytes_ += close(heaviest);
}

std::uint64_t GroupWriter::finish() {
  if (scratch_) {
    std::exchange(scratch_, nullptr)->commit();
    scratch_reader_ = store_.open(load_.scratch_path());
  }
  const auto end = [this](std::size_t index, std::size_t threads) {
    pour(index, threads);
    return close(groups_[index], groups_[index].directory.empty() ? parts_ : 0);
  };
  // A large group keeps all cores busy. Small ones spend their time waiting for the store.
  std::vector<std::size_t> small;
  for (std::size_t i = 0; i < groups_.size(); ++i) {
    const std::uint64_t waiting = groups_[i].spilled + groups_[i].held.size();
    if (groups_[i].files || waiting >= memory_ / max_open) {
      written_bytes_ += end(i, 0);
    } else if (waiting > 0) {
      small.push_back(i);
    }
  }
  WorkerPool pool(max_open);
  CallWindow<std::size_t, std::uint64_t> ending(
      2 * max_open, [&](std::size_t /*index*/, Result<std::uint64_t> bytes) {
        written_bytes_ += unwrap(std::move(bytes));
      });
  for (const std::size_t index : small)
    ending.add(index, pool.submit([=] { return end(index, 1); }));
  ending.drain();
  return written_bytes_;
}

void GroupWriter::pour(std::size_t index, std::size_t threads) {
  Group& group = groups_[index];
  const PartPlan plan{
      .below = group.directory, .parts = parts_, .input_size = group.spilled + group.held.size()};
  if (!group.files) group.files = std::make_unique<PartWriter>(load_, format_, plan);
  const auto source = rows::read_held_rows(waiting_rows(index), columns_, plan.lot_size());
  rows::convert(
      *source, format_, {.threads = threads},
      [&](rows::Pack& pack, std::uint64_t position) { group.files->write(pack, position); });
  group.held = rows::Buffer();
  group.spilled = 0;
}

std::unique_ptr<rows::Source> GroupWriter::waiting_rows(std::size_t index) {
  struct Cursor {
    std::size_t run = 0;
    std::uint64_t offset = 0;
    std::uint64_t end = 0;
    std::string buffer;
    std::string_view ready;
    bool took_held = false;
  };
  auto cursor = std::make_unique<Cursor>();
  if (groups_[index].spilled == 0) cursor->run = runs_.size();
  return rows::make_source([this, index, cursor = std::move(cursor)](std::span<char> out) {
    Cursor& at = *cursor;
    while (at.offset == at.end && at.run < runs_.size()) {
      const Run& run = runs_[at.run++];
      if (index >= run.ends.size()) continue;
      at.offset = run.start + (index == 0 ? 0 : run.ends[index - 1]);
      at.end = run.start + run.ends[index];
    }
    if (at.ready.empty() && at.offset < at.end) {
      at.buffer.resize(std::min<std::uint64_t>(read_size, at.end - at.offset));
      scratch_reader_->read(std::exchange(at.offset, at.offset + at.buffer.size()), at.buffer);
      at.ready = at.buffer;
    }
    if (at.ready.empty() && !std::exchange(at.took_held, true))
      at.ready = groups_[index].held.view();
    const std::size_t given = at.ready.copy(out.data(), out.size());
    at.ready.remove_prefix(given);
    return given;
  });
}

std::uint64_t GroupWriter::close(Group& group, std::size_t at_least) {
  return std::exchange(group.files, nullptr)->finish(at_least);
}

}  // namespace howdah
