// The six operations through the public API. It works in a new directory, on any store:
//
//     example_tour file:/tmp/tour
//     example_tour hdfs://cluster/tmp/tour

#include <howdah/howdah.h>

#include <iostream>
#include <span>
#include <string>
#include <string_view>

namespace {

void write_messages(const howdah::Client& client, const std::string& root) {
  // It fails if the file exists, so a second tour cannot disturb the first.
  howdah::write(client, {.path = root + "/README", .mode = howdah::WriteMode::create}, "A tour\n");

  howdah::MessageWriter writer(client, {.path = root + "/raw/${city}.csv", .separator = "\n"},
                               [](const howdah::WriteResult& result) {
                                 if (result.error) throw howdah::Error(*result.error);
                                 std::cout << "write: " << result.bytes << " bytes\n";
                               });
  writer.add({{"city", "lima"}}, "lima,19");
  writer.add({{"city", "oslo"}}, "oslo,-3");
  writer.add({{"city", "lima"}}, "lima,");
  writer.close();
}

void look_around(const howdah::Client& client, const std::string& root) {
  howdah::list(client, {.path = root, .globs = {"**.csv"}}, [](const howdah::Entry& entry) {
    std::cout << "list: " << entry.relative << ", " << entry.size << " bytes\n";
  });

  const howdah::TreeTotals totals = howdah::info(client, {.path = root}).totals;
  std::cout << "info: " << totals.files << " files, " << totals.size << " bytes\n";
}

std::string extract_rows(const howdah::Client& client, const std::string& directory,
                         howdah::RowFormat format) {
  howdah::ExtractOptions options;
  options.path = directory;
  options.format = format;
  options.columns = {"city", "degrees"};
  std::string text;
  howdah::extract(client, options, [&](std::string_view rows) { text += rows; });
  return text;
}

void move_rows(const howdah::Client& client, const std::string& root) {
  const std::string rows = extract_rows(client, root + "/raw", howdah::RowFormat::csv);

  howdah::LoadOptions options;
  options.path = root + "/table";
  options.compress = "gzip";
  std::string_view unread = rows;
  const howdah::LoadResult loaded = howdah::load(client, options, [&](std::span<char> buffer) {
    const std::size_t count = unread.copy(buffer.data(), buffer.size());
    unread.remove_prefix(count);
    return count;
  });
  std::cout << "load: " << loaded.rows << " rows\n";
  std::cout << "extract:\n" << extract_rows(client, options.path, howdah::RowFormat::jsonl);
}

void tidy_up(const howdah::Client& client, const std::string& root) {
  howdah::delete_paths(client, {.paths = {root + "/raw"}, .globs = {"*.csv"}},
                       [](const howdah::DeleteResult& result) {
                         std::cout << "delete: " << result.entry.name << ' '
                                   << howdah::status_name(result.status) << '\n';
                       });
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 2) {
    std::cerr << "usage: example_tour NEW_DIRECTORY\n";
    return 2;
  }
  try {
    const howdah::Client client;
    const std::string root = arguments[1];
    write_messages(client, root);
    look_around(client, root);
    move_rows(client, root);
    tidy_up(client, root);
  } catch (const howdah::Error& error) {
    std::cerr << howdah::code_name(error.code()) << ": " << error.message() << '\n';
    return 1;
  }
}
