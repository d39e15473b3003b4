// Streams and events. Work is done as late as CUDA's rules allow, so that a missing synchronisation shows.
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <vector>
#include "runtime.h"

namespace {
constexpr size_t QUEUE_LENGTH = 1024;  // a GPU's is bounded too
constexpr int MOST_POLLS = 256;        // a loop that asks whether work is done has to end
constexpr unsigned NON_BLOCKING = 1;
constexpr size_t LEGACY = 1, PER_THREAD = 2;  // handles with a meaning. So is 0, which is LEGACY

struct Work;
using Ticket = std::shared_ptr<Work>;  // null is done

struct Work {
  std::function<void()> run;
  std::vector<Ticket> earlier;
  int device;
  bool is_done = false;
  int polls = 0;
};
}  // namespace

struct Stream {
  int device;
  enum { IS_LEGACY, IS_BLOCKING, IS_NON_BLOCKING } kind;
  Ticket last;
};

struct Event {
  Ticket recorded;
};

namespace {
auto& streams = immortal<std::set<Stream*>>();
auto& default_streams = immortal<std::map<std::pair<int, size_t>, Stream*>>();
auto& queued = immortal<std::deque<Ticket>>();
bool is_working;

Stream* create(decltype(Stream::kind) kind) { return *streams.insert(new Stream{current_device, kind}).first; }

Stream& resolved(Stream* handle) {
  size_t number = std::max((size_t)handle, LEGACY);
  if (number > PER_THREAD) return *handle;
  Stream*& stream = default_streams[{current_device, number}];
  if (!stream) stream = create(number == LEGACY ? Stream::IS_LEGACY : Stream::IS_BLOCKING);
  return *stream;
}

// A device's legacy stream and its blocking streams wait for each other.
bool waits_for(const Stream& stream, const Stream& other) {
  if (&stream == &other) return true;
  bool are_blocking = stream.kind != Stream::IS_NON_BLOCKING && other.kind != Stream::IS_NON_BLOCKING;
  return stream.device == other.device && are_blocking && stream.kind != other.kind;
}

void complete(Work& work) {
  if (work.is_done) return;
  for (auto& earlier : work.earlier) complete(*earlier);
  if (work.run && !device_fault) work.run();
  work = {nullptr, {}, work.device, true};
}

void finish(Ticket ticket) {
  // A garbage collection inside a host function may free memory. What is queued cannot use that.
  if (!ticket || ticket->is_done || is_working) return;
  is_working = true;
  set_device_memory_accessible(true);
  complete(*ticket);
  set_device_memory_accessible(false);
  is_working = false;
  while (!queued.empty() && queued.front()->is_done) queued.pop_front();
}

Ticket append(Stream* handle, std::function<void()> run, Ticket also_after = nullptr) {
  if (queued.size() >= QUEUE_LENGTH) finish(queued.front());
  Stream& stream = resolved(handle);
  Work work = {std::move(run), {}, stream.device};
  if (also_after) work.earlier.push_back(also_after);
  for (Stream* other : streams) {
    if (other->last && waits_for(stream, *other)) work.earlier.push_back(other->last);
  }
  return stream.last = queued.emplace_back(std::make_shared<Work>(std::move(work)));
}

int poll(Ticket ticket) {
  if (ticket && ++ticket->polls > MOST_POLLS) finish(ticket);
  return ticket && !ticket->is_done ? NOT_READY : device_fault;
}

void finish_all(std::function<bool(const Work&)> is_chosen) {
  for (auto& ticket : std::deque(queued)) {
    if (is_chosen(*ticket)) finish(ticket);
  }
}
}  // namespace

void enqueue(Stream* stream, std::function<void()> work) { append(stream, std::move(work)); }
void finish_stream(Stream* stream) { finish(append(stream, nullptr)); }
void finish_device(int device) { finish_all([=](auto& work) { return work.device == device; }); }
void finish_everything() { finish_all([](auto&) { return true; }); }

extern "C" {
int cudaStreamCreateWithFlags(Stream** out, unsigned flags) {
  Lock lock;
  *out = create(flags & NON_BLOCKING ? Stream::IS_NON_BLOCKING : Stream::IS_BLOCKING);
  return device_fault;
}
int cudaStreamCreate(Stream** out) { return cudaStreamCreateWithFlags(out, 0); }
int cudaStreamCreateWithPriority(Stream** out, unsigned flags, int) { return cudaStreamCreateWithFlags(out, flags); }

int cudaStreamDestroy(Stream* stream) {
  Lock lock;
  if (stream->kind == Stream::IS_BLOCKING) finish(stream->last);  // the legacy stream could not wait for it
  streams.erase(stream);
  delete stream;
  return OK;
}

int cudaStreamIsCapturing(Stream*, int* out) {
  *out = 0;
  return OK;
}

int cudaLaunchHostFunc(Stream* stream, void (*function)(void*), void* argument) {
  Lock lock;
  enqueue(stream, [=] { function(argument); });
  return device_fault;
}

int cudaEventCreateWithFlags(Event** out, unsigned) {
  *out = new Event;
  return device_fault;
}

int cudaEventDestroy(Event* event) {
  Lock lock;
  delete event;
  return OK;
}

int cudaEventRecord(Event* event, Stream* stream) {
  Lock lock;
  event->recorded = append(stream, nullptr);
  return device_fault;
}

int cudaStreamWaitEvent(Stream* stream, Event* event, unsigned) {
  Lock lock;
  append(stream, nullptr, event->recorded);
  return device_fault;
}

int cudaEventQuery(Event* event) {
  Lock lock;
  return poll(event->recorded);
}

int cudaStreamQuery(Stream* stream) {
  Lock lock;
  return poll(resolved(stream).last);
}

int cudaEventSynchronize(Event* event) {
  Lock lock;
  finish(event->recorded);
  return device_fault;
}

int cudaStreamSynchronize(Stream* stream) {
  Lock lock;
  finish_stream(stream);
  return device_fault;
}

int cudaDeviceSynchronize() {
  Lock lock;
  finish_device(current_device);
  return device_fault;
}

void mock_finish_everything() {
  Lock lock;
  finish_everything();
}
}
