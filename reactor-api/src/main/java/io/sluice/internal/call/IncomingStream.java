package io.sluice.internal.call;

import static java.util.Objects.requireNonNull;

import io.sluice.ErrorCode;
import io.sluice.SluiceException;
import io.sluice.internal.Failures;
import io.sluice.internal.flow.CodecEncoder;
import io.sluice.internal.flow.Inbox;
import io.sluice.internal.flow.Sender;
import io.sluice.internal.topic.StartRequest;
import io.sluice.transport.TransportException;
import io.sluice.transport.stream.Stream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;

/** Answers a request, or a channel's stream of them, with a stream of replies. */
final class IncomingStream extends IncomingCall {
  private @Nullable Inbox<Object> requests;
  private @Nullable Replies replies;
  private @Nullable String position;

  IncomingStream(Dispatcher dispatcher, Routes.Handler handler, Stream stream) {
    super(dispatcher, handler, stream);
  }

  @Override
  void begin(Map<String, String> headers, long deadlineMicros) {
    position = headers.get(StartRequest.HEADER);
    super.begin(StartRequest.hiddenFrom(headers), deadlineMicros);
    if (handler.kind() == CallHeader.CHANNEL) {
      requests = new Inbox<>(dispatcher.poller, stream(), "A channel's Flux of requests");
      onRequest(requests.flux(handler.request()));
    }
  }

  @Override
  void onRequest(Object request) {
    Publisher<Object> result = invoke(request);
    if (isWanted()) {
      replies = new Replies(StartRequest.encoder(requireNonNull(handler.reply()), stream()));
      replies.sendAll(result);
    }
  }

  @Override
  boolean ownsStream() {
    return false;
  }

  @Override
  boolean cameFromCaller(Throwable thrown) {
    return super.cameFromCaller(thrown) || (requests != null && requests.failedWith(thrown));
  }

  @Override
  void stopHandler() {
    if (replies != null) {
      replies.stop();
    }
    if (requests != null) {
      requests.abandonUnlessEnded(
          () ->
              Failures.of(
                  ErrorCode.CANCELLED, "The call has ended, so no more requests will come."));
    }
  }

  private final class Replies extends Sender<Object> {
    Replies(CodecEncoder<Object> encoder) {
      super(
          dispatcher.poller,
          stream(),
          encoder,
          StartRequest.context(position),
          dispatcher.draining);
    }

    @Override
    protected void onSourceCompleted() {
      stream.complete();
    }

    @Override
    protected void onSourceFailed(Throwable failure) {
      if (requests != null
          && requests.failedWith(failure)
          && failure instanceof SluiceException known
          && known.code() == ErrorCode.CODEC_FAILED) {
        rejectRequest(failure, false);
      } else {
        IncomingStream.this.fail(failure);
      }
    }

    @Override
    public void onOutputEnded(@Nullable TransportException failure) {
      IncomingStream.this.onOutputEnded(failure);
    }
  }
}
