#include "rows/stored/stored_file.h"

#include <utility>

namespace howdah::rows {

std::unique_ptr<Reader> StoredFile::open(Store& store) const {
  const bool is_listed = entry && entry->type == EntryType::file;
  return unwrap(attempt([&] {
                  return is_listed ? store.open_listed(path, *entry) : store.open(path);
                }).transform_error(since_listing));
}

Error since_listing(Error error) {
  if (error.code() != ErrorCode::not_found) return error;
  return make_error(ErrorCode::changed, "{}; it was removed or replaced after it was listed",
                    error.message());
}

std::vector<std::size_t> correct_guesses(std::span<Piece> pieces, std::span<const Edges> edges) {
  std::vector<std::size_t> wrong;
  // Past a wrong piece, where the next should begin is not known until that has been read again.
  bool is_sound = true;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const std::optional<std::uint64_t>& ended = edges[i - 1].ended;
    if (!pieces[i - 1].touches(pieces[i])) {
      is_sound = true;
    } else if (is_sound && edges[i].began && edges[i].began != ended) {
      is_sound = false;
      if (!ended) continue;
      pieces[i].begins = ended;
      wrong.push_back(i);
    }
  }
  return wrong;
}

}  // namespace howdah::rows
