#include "ops/spread/file_tasks.h"

#include <algorithm>
#include <set>

namespace howdah::spread {
namespace {

class PartitionRounds {
 public:
  PartitionRounds(const std::vector<table::TableFile>& files,
                  const std::vector<rows::Partition>& partitions, unsigned parts)
      : files_(files),
        partitions_(partitions),
        parts_(parts),
        pieces_of_(partitions.size()),
        reports_(partitions.size(), Sheet("")) {
    std::vector<std::pair<rows::Piece, std::size_t>> all;
    for (std::size_t task = 0; task < partitions.size(); ++task) {
      for (const rows::Piece& piece : partitions[task].pieces) all.emplace_back(piece, task);
    }
    std::ranges::sort(
        all, {}, [](const auto& each) { return std::pair(each.first.file, each.first.offset); });
    for (const auto& [piece, task] : all) {
      pieces_of_[task].push_back(pieces_.size());
      pieces_.push_back(piece);
      task_of_.push_back(task);
    }
    edges_.resize(pieces_.size());
  }

  std::vector<Sheet> run(Job& job) && {
    for (std::set<std::size_t> due(task_of_.begin(), task_of_.end()); !due.empty();) {
      std::vector<Task> tasks;
      tasks.reserve(due.size());
      for (const std::size_t task : due) tasks.push_back(describe(task));
      std::vector<Sheet> reports = job.run(tasks);
      auto report = reports.begin();
      for (const std::size_t task : std::exchange(due, {})) take(task, std::move(*report++));
      for (const std::size_t piece : rows::correct_guesses(pieces_, edges_)) {
        due.insert(task_of_[piece]);
      }
    }
    throw_first_error();
    return std::move(reports_);
  }

 private:
  [[nodiscard]] Task describe(std::size_t index) const {
    Task task = row_task(index, partitions_.size(), parts_);
    task.hosts = partitions_[index].hosts;
    for (const std::size_t number : pieces_of_[index]) {
      const rows::Piece& piece = pieces_[number];
      const table::TableFile& file = files_[piece.file];
      write_entry(task.sheet.add("piece")
                      .field("path", file.path)
                      .field("below", file.below)
                      .field("offset", piece.offset)
                      .field("length", piece.length)
                      .field("begins", piece.begins),
                  file.listed.entry());
    }
    return task;
  }

  void take(std::size_t task, Sheet report) {
    const std::span<const Line> lines = report.all("edges");
    for (std::size_t i = 0; i < pieces_of_[task].size(); ++i) {
      edges_[pieces_of_[task][i]] = i < lines.size()
                                        ? rows::Edges{.began = lines[i].number_if_any("began"),
                                                      .ended = lines[i].number_if_any("ended")}
                                        : rows::Edges();
    }
    reports_[task] = std::move(report);
  }

  /// A guess stays unchecked where a piece before it failed, and may be the cause of another error.
  void throw_first_error() const {
    std::vector<bool> is_in_doubt(reports_.size());
    bool is_sound = true;
    for (std::size_t i = 1; i < pieces_.size(); ++i) {
      const bool fits = !edges_[i].began || edges_[i].began == edges_[i - 1].ended;
      is_sound = !pieces_[i - 1].touches(pieces_[i]) || (is_sound && fits);
      if (!is_sound) is_in_doubt[task_of_[i]] = true;
    }
    for (const bool doubtful : {false, true}) {
      for (std::size_t task = 0; task < reports_.size(); ++task) {
        const std::span<const Line> failure = reports_[task].all("failure");
        if (!failure.empty() && is_in_doubt[task] == doubtful) throw read_error(failure.front());
      }
    }
  }

  const std::vector<table::TableFile>& files_;
  const std::vector<rows::Partition>& partitions_;
  unsigned parts_;
  /// These three go together, in file order.
  std::vector<rows::Piece> pieces_;
  std::vector<rows::Edges> edges_;
  std::vector<std::size_t> task_of_;
  /// These two have one for each task.
  std::vector<std::vector<std::size_t>> pieces_of_;
  std::vector<Sheet> reports_;
};

}  // namespace

Task row_task(std::size_t index, std::size_t count, unsigned parts) {
  Task task;
  task.sheet.add("files").field("count", (parts / count) + (index < parts % count ? 1 : 0));
  return task;
}

std::vector<Sheet> run_partitions(Job& job, const std::vector<table::TableFile>& files,
                                  const std::vector<rows::Partition>& partitions, unsigned parts) {
  return PartitionRounds(files, partitions, parts).run(job);
}

}  // namespace howdah::spread
