#include "fs/s3/bucket.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/system.hpp"
#include "base/thread_pool.hpp"
#include "base/utf8.hpp"
#include "config/keys/s3.hpp"

namespace quern::s3 {
namespace {

constexpr std::string_view kTokenHeader = "x-amz-meta-quern-write";

/// Without its quotes. An ETag goes into later requests, so control characters are escaped.
std::string bare_etag(std::string_view etag) {
  if (etag.size() >= 2 && etag.starts_with('"') && etag.ends_with('"')) {
    etag = etag.substr(1, etag.size() - 2);
  }
  return printable(etag);
}

[[noreturn]] void fail_reply(const Client& client, const Request& request, std::string_view fault) {
  fail("{} {}: the server's reply {}", request.what,
       client.shown(request.subject.empty() ? request.key : request.subject), fault);
}

Object object_in(const Reply& reply, const std::string& key, std::uint64_t size) {
  return {key, size, parse_http_time(reply.header("last-modified")).value_or(0),
          bare_etag(reply.header("etag"))};
}

/// XML cannot hold every key, so servers are asked to URL-encode them. Not all do.
std::string key_in(const Element& page, std::string text) {
  if (page.text_of("EncodingType") != "url") return text;
  std::ranges::replace(text, '+', ' ');
  return uri_unescaped(text);
}

/// Refuses a server whose pages would never end.
class PageGuard {
 public:
  [[nodiscard]] bool allows(const std::string& next_page, std::size_t entries_so_far) {
    constexpr int kMostEmptyPages = 10'000;
    empty_pages_ = std::exchange(entries_, entries_so_far) == entries_so_far ? empty_pages_ + 1 : 0;
    return !next_page.empty() && seen_.insert(next_page).second && empty_pages_ < kMostEmptyPages;
  }

 private:
  std::set<std::string> seen_;
  std::size_t entries_ = 0;
  int empty_pages_ = 0;
};

/// The start and the object's size in `bytes 0-99/1234`.
std::optional<std::pair<std::uint64_t, std::uint64_t>> parse_content_range(std::string_view text) {
  if (!text.starts_with("bytes ")) return std::nullopt;
  text.remove_prefix(text.find(' ') + 1);
  const auto start = parse_number<std::uint64_t>(text.substr(0, text.find('-')));
  const auto size = parse_number<std::uint64_t>(text.substr(text.find('/') + 1));
  return start && size && *start < *size ? std::optional(std::pair(*start, *size)) : std::nullopt;
}

}  // namespace

Bucket::Bucket(const Path& root, const Configuration& conf)
    : client_(root, conf), headers_(conf), has_conditions_(keys::kS3ConditionalWrites.get(conf)) {}

std::optional<Object> Bucket::head(const std::string& key) {
  const Request request{"HEAD", key, "cannot look at", "", {}, headers_.for_content, "", "", {404}};
  const Reply reply = client_.send(request);
  if (!reply.succeeded()) return std::nullopt;
  const auto size = parse_number<std::uint64_t>(reply.header("content-length"));
  if (!size) fail_reply(client_, request, "gives no length");
  return object_in(reply, key, *size);
}

std::vector<Object> Bucket::list(const ListQuery& query) {
  Request request{.what = "cannot list",
                  .subject = query.prefix,
                  .query = {{"list-type", "2"}, {"prefix", query.prefix}, {"encoding-type", "url"}},
                  .root = "ListBucketResult"};
  if (query.by_folder) request.query["delimiter"] = "/";
  if (query.wants_only_one) request.query["max-keys"] = "1";
  std::vector<Object> objects;
  for (PageGuard guard;;) {
    if (query.heeds_signals) throw_if_interrupted();
    const Element page = client_.send(request).document;
    for (const Element& entry : page.children) {
      if (entry.name == "CommonPrefixes") {
        objects.push_back({.key = key_in(page, entry.text_of("Prefix"))});
      } else if (entry.name == "Contents") {
        const auto size = parse_number<std::uint64_t>(entry.text_of("Size"));
        if (!size) fail_reply(client_, request, "gives an object no size");
        objects.push_back({key_in(page, entry.text_of("Key")), *size,
                           parse_iso_time(entry.text_of("LastModified")).value_or(0),
                           bare_etag(entry.text_of("ETag"))});
      } else {
        continue;
      }
      if (!objects.back().key.starts_with(query.prefix))
        fail_reply(client_, request, "strays from the folder");
    }
    if (page.text_of("IsTruncated") == "false" || (query.wants_only_one && !objects.empty())) break;
    const std::string& next = request.query["continuation-token"] =
        page.text_of("NextContinuationToken");
    if (!guard.allows(next, objects.size())) fail_reply(client_, request, "leads to no last page");
  }
  // Some servers list out of order, and some give a folder again on the next page.
  std::ranges::sort(objects, {}, &Object::key);
  const auto repeated = std::ranges::unique(objects, {}, &Object::key);
  objects.erase(repeated.begin(), repeated.end());
  return objects;
}

std::optional<std::pair<Object, std::string>> Bucket::get(const std::string& key) {
  Reply reply = client_.send(
      {.key = key, .what = "cannot read", .headers = headers_.for_content, .tolerated = {404}});
  if (!reply.succeeded()) return std::nullopt;
  Object object = object_in(reply, key, reply.body.size());
  return std::pair(std::move(object), std::move(reply.body));
}

std::optional<Object> Bucket::get_range(const std::string& key, std::uint64_t offset,
                                        std::span<char> into,
                                        const std::atomic<bool>& is_cancelled) {
  Request request{.key = key,
                  .what = "cannot read",
                  .headers = headers_.for_content,
                  .tolerated = {404, 416},
                  .into = into,
                  .is_cancelled = &is_cancelled};
  request.headers["range"] = formatted("bytes={}-{}", offset, offset + into.size() - 1);
  const Reply reply = client_.send(request);
  if (reply.status == 404) return std::nullopt;
  if (reply.status == 416) return Object{.key = key, .size = offset};
  // A server may send the whole object for a range that covers it.
  const auto range = reply.status == 206
                         ? parse_content_range(reply.header("content-range"))
                         : std::pair<std::uint64_t, std::uint64_t>(0, reply.received);
  if (!range || range->first != offset ||
      reply.received != std::min<std::uint64_t>(into.size(), range->second - offset)) {
    fail_reply(client_, request, "is not the range that was asked for");
  }
  return object_in(reply, key, range->second);
}

std::optional<std::string> Bucket::put(const std::string& key, std::string_view bytes,
                                       Content content, const Condition& condition) {
  Request request{
      .method = "PUT",
      .key = key,
      .what = "cannot write",
      .headers = content == Content::kUsersFile ? headers_.for_new_files : headers_.for_new,
      .body = bytes};
  const std::string token = random_token();
  add_condition(request, condition);
  if (!request.tolerated.empty()) request.headers.emplace(kTokenHeader, token);
  if (!condition.has_etag.empty()) request.tolerated.push_back(404);
  const Reply reply = client_.send(request);
  if (!reply.succeeded()) return reply.was_repeated ? etag_if_marked(key, token) : std::nullopt;
  if (reply.header("etag").empty()) fail_reply(client_, request, "has no ETag");
  return bare_etag(reply.header("etag"));
}

void Bucket::copy(const Object& from, const std::string& to) {
  Request request{
      "PUT", to, "cannot copy to", "", {}, headers_.for_new_files, "", "CopyObjectResult"};
  request.headers["x-amz-copy-source"] =
      formatted("/{}/{}", client_.root().authority(), url_escaped_path(from.key));
  for (const auto& [name, value] : headers_.for_content) {
    request.headers["x-amz-copy-source" + name.substr(name.find("-server-side"))] = value;
  }
  client_.send(request);
}

void Bucket::remove(std::span<const std::string> keys) {
  parallel_for(keys.size(), kRequestsAtOnce, [&](std::size_t index) {
    client_.send(
        {.method = "DELETE", .key = keys[index], .what = "cannot remove", .tolerated = {404}});
  });
}

Upload Bucket::begin_upload(const std::string& key) {
  Request request{.method = "POST",
                  .key = key,
                  .what = "cannot write",
                  .query = {{"uploads", ""}},
                  .headers = headers_.for_new_files,
                  .root = "InitiateMultipartUploadResult"};
  const std::string token = random_token();
  request.headers.emplace(kTokenHeader, token);
  const std::string id = client_.send(request).document.text_of("UploadId");
  if (id.empty()) fail_reply(client_, request, "names no upload");
  return {key, id, token};
}

std::string Bucket::upload_part(const Upload& upload, std::size_t number, std::string_view bytes,
                                const std::atomic<bool>& is_cancelled) {
  const Request request{.method = "PUT",
                        .key = upload.key,
                        .what = "cannot write",
                        .query = {{"partNumber", std::to_string(number)}, {"uploadId", upload.id}},
                        .headers = headers_.for_content,
                        .body = bytes,
                        .is_cancelled = &is_cancelled};
  std::string etag = bare_etag(client_.send(request).header("etag"));
  if (etag.empty()) fail_reply(client_, request, "has no ETag");
  return etag;
}

bool Bucket::complete(const Upload& upload, const Condition& condition) {
  std::string parts =
      R"(<CompleteMultipartUpload xmlns="http://s3.amazonaws.com/doc/2006-03-01/">)";
  for (std::size_t index = 0; index < upload.part_etags.size(); ++index) {
    parts += formatted("<Part><PartNumber>{}</PartNumber><ETag>\"{}\"</ETag></Part>", index + 1,
                       xml_escaped(upload.part_etags[index]));
  }
  parts += "</CompleteMultipartUpload>";
  Request request{.method = "POST",
                  .key = upload.key,
                  .what = "cannot finish writing",
                  .query = {{"uploadId", upload.id}},
                  .headers = headers_.for_content,
                  .body = parts,
                  .root = "CompleteMultipartUploadResult",
                  .tolerated = {404}};
  add_condition(request, condition);
  const Reply reply = client_.send(request);
  if (reply.succeeded() || (reply.was_repeated && etag_if_marked(upload.key, upload.token)))
    return true;
  if (reply.status == 404) client_.throw_failure(request, reply);
  return false;
}

void Bucket::abort(const Upload& upload) {
  client_.send({.method = "DELETE",
                .key = upload.key,
                .what = "cannot abort the upload to",
                .query = {{"uploadId", upload.id}},
                .tolerated = {404}});
}

std::vector<Upload> Bucket::list_uploads(const std::string& prefix) {
  Request request{.what = "cannot list the uploads to",
                  .subject = prefix,
                  .query = {{"uploads", ""}, {"prefix", prefix}, {"encoding-type", "url"}},
                  .root = "ListMultipartUploadsResult",
                  .tolerated = {403, 501}};
  std::vector<Upload> uploads;
  for (PageGuard guard;;) {
    const Element page = client_.send(request).document;
    for (const Element& entry : page.children) {
      Upload upload{key_in(page, entry.text_of("Key")), entry.text_of("UploadId")};
      // Aborting with no id would delete the object.
      if (!upload.id.empty() && upload.key.starts_with(prefix))
        uploads.push_back(std::move(upload));
    }
    if (page.text_of("IsTruncated") != "true") return uploads;
    const std::string& key = request.query["key-marker"] =
        key_in(page, page.text_of("NextKeyMarker"));
    const std::string& id = request.query["upload-id-marker"] = page.text_of("NextUploadIdMarker");
    if (!guard.allows(key + id, uploads.size()))
      fail_reply(client_, request, "leads to no last page");
  }
}

void Bucket::add_condition(Request& request, const Condition& condition) const {
  if (!has_conditions_ || (!condition.is_absent && condition.has_etag.empty())) return;
  request.tolerated.push_back(412);
  if (condition.is_absent) {
    request.headers["if-none-match"] = "*";
  } else {
    request.headers["if-match"] = formatted("\"{}\"", condition.has_etag);
  }
}

std::optional<std::string> Bucket::etag_if_marked(const std::string& key,
                                                  const std::string& token) {
  const Reply reply =
      client_.send({"HEAD", key, "cannot look at", "", {}, headers_.for_content, "", "", {404}});
  if (reply.header(kTokenHeader) != token) return std::nullopt;
  return bare_etag(reply.header("etag"));
}

std::string key_of(const Path& path) {
  if (!is_utf8(path.path())) fail("{} is not UTF-8, as keys in S3 must be", in_quotes(path.uri()));
  return path.path().substr(1);
}

}  // namespace quern::s3
