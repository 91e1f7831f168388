// probe_webhdfs KIND URL SOURCE TARGET
//
// The least that moves files over WebHDFS. It goes straight to the one DataNode, once a single
// redirect has shown the way, and uses no temporary names. Blocks and downloads are still synced.

#include "base/environment.h"
#include "probes/http.h"

namespace {

using namespace bench;

constexpr std::size_t threads = 32;
constexpr off_t block_size = off_t{128} << 20U;

class Cluster {
 public:
  explicit Cluster(const std::string& url)
      : namenode_(url.substr(url.find("//") + 2)),
        user_("&user.name=" + howdah::environment_variable("HADOOP_USER_NAME").value_or("")) {
    namenode_.send(request("PUT", "/unused", "CREATE"));
    const std::string redirect = namenode_.receive([](std::string_view) {});
    datanode_ = between(redirect, "http://", "/");
    user_ += "&namenoderpcaddress=" + between(redirect, "namenoderpcaddress=", "&");
  }

  void put_files(const Job& job) {
    const std::vector<std::string> names = names_in(job.source);
    spread(names.size(), threads, [&](std::size_t index) {
      const std::string path = job.source + "/" + names[index];
      create(job.target + "/" + names[index], path, 0, size_of(path));
    });
  }

  void put(const Job& job) {
    const off_t size = size_of(job.source);
    const auto name = [&](std::size_t part) {
      return part == 0 ? job.target : fmt::format("{}.{}", job.target, part);
    };
    spread(blocks_in(size), threads, [&](std::size_t part) {
      const off_t start = static_cast<off_t>(part) * block_size;
      create(name(part), job.source, start, std::min(start + block_size, size));
    });
    std::string parts;
    for (std::size_t part = 1; part < blocks_in(size); ++part) parts += "," + name(part);
    if (parts.empty()) return;
    namenode_.ask(request("POST", job.target, "CONCAT&sources=" + parts.substr(1)));
  }

  void get_files(const Job& job) {
    const std::string listing = namenode_.ask(request("GET", job.source, "LISTSTATUS"));
    download(job.target, all_between(listing, R"("pathSuffix":")", "\""), threads,
             [&](const std::string& name) {
               return Connection(datanode_).ask(request("GET", job.source + "/" + name, "OPEN"));
             });
  }

  void get(const Job& job) {
    const std::string status = namenode_.ask(request("GET", job.source, "GETFILESTATUS"));
    const Descriptor file = create_file(job.target);
    spread(blocks_in(std::stol(between(status, R"("length":)", ","))), threads,
           [&](std::size_t part) {
             get_block(job.source, file, static_cast<off_t>(part) * block_size);
           });
    require(::fsync(file.get()) == 0, "sync");
  }

 private:
  static off_t size_of(const std::string& path) {
    return static_cast<off_t>(std::filesystem::file_size(path));
  }
  static std::size_t blocks_in(off_t size) { return (size + block_size - 1) / block_size; }

  [[nodiscard]] std::string request(std::string_view method, const std::string& path,
                                    const std::string& op, off_t length = 0) const {
    return fmt::format("{} /webhdfs/v1{}?op={}{} HTTP/1.1\r\nHost: h\r\nContent-Length: {}\r\n\r\n",
                       method, path, op, user_, length);
  }

  void create(const std::string& path, const std::string& local, off_t start, off_t end) const {
    Connection connection(datanode_);
    connection.send(request("PUT", path, "CREATE&createflag=CREATE,SYNC_BLOCK", end - start));
    connection.send_file(Descriptor(::open(local.c_str(), O_RDONLY)), start, end);
    connection.receive([](std::string_view) {});
  }

  void get_block(const std::string& path, const Descriptor& file, off_t at) const {
    constexpr off_t step = off_t{4} << 20U;
    Connection connection(datanode_);
    // The DataNode sends 8 KiB at a time, and closes the connection at the end.
    connection.set(SOL_SOCKET, SO_RCVLOWAT, 256 << 10);
    connection.send(request("GET", path, fmt::format("OPEN&offset={}&length={}", at, block_size)));
    off_t flushed = at;
    connection.receive([&](std::string_view bytes) {
      require(std::cmp_equal(::pwrite(file.get(), bytes.data(), bytes.size(), at), bytes.size()),
              "write");
      at += static_cast<off_t>(bytes.size());
      for (; flushed + step <= at; flushed += step) {
        ::sync_file_range(file.get(), flushed, step, SYNC_FILE_RANGE_WRITE);
      }
    });
  }

  Connection namenode_;
  std::string user_;
  std::string datanode_;
};

}  // namespace

int main(int count, char** arguments) {
  return run({arguments, static_cast<std::size_t>(count)}, [](const Job& job) {
    Cluster cluster(job.url);
    if (job.kind == "put_files") cluster.put_files(job);
    if (job.kind == "get_files") cluster.get_files(job);
    if (job.kind == "put") cluster.put(job);
    if (job.kind == "get") cluster.get(job);
  });
}
