package io.sluice.perf.compare.contenders;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.EventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** gRPC over any Netty transport, with handlers and listeners on the event loop. */
public final class Grpc implements Contender {
  private static final String SERVICE = "compare";
  private static final int WINDOW_BYTES = 4 << 20;
  private static final int READY_BYTES = 256 << 10;

  private final NettyTransport sockets;

  public Grpc(NettyTransport sockets) {
    this.sockets = sockets;
  }

  @Override
  public String serve(WorkSpec work) throws IOException {
    EventLoopGroup loop = sockets.loops.apply(work);
    var service =
        ServerServiceDefinition.builder(SERVICE)
            .addMethod(
                method(work),
                work.isStream()
                    ? ServerCalls.asyncServerStreamingCall(Grpc::stream)
                    : ServerCalls.asyncUnaryCall(Grpc::echo));
    var server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .channelFactory(sockets.serverChannels)
            .bossEventLoopGroup(loop)
            .workerEventLoopGroup(loop)
            .directExecutor()
            .flowControlWindow(WINDOW_BYTES)
            .addService(service.build())
            .build()
            .start();
    return Integer.toString(server.getPort());
  }

  @Override
  public RoundDriver connect(WorkSpec work, String port) {
    EventLoopGroup loop = sockets.loops.apply(work);
    Channel channel =
        NettyChannelBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(port)))
            .channelFactory(sockets.channels)
            .eventLoopGroup(loop)
            .usePlaintext()
            .directExecutor()
            .disableRetry()
            .flowControlWindow(WINDOW_BYTES)
            .build();
    MethodDescriptor<Long, Long> method = method(work);
    return round ->
        loop.execute(
            () ->
                new GrpcCaller(channel, method, round)
                    .call(work.isStream() ? round.count() : round.send()));
  }

  private static MethodDescriptor<Long, Long> method(WorkSpec work) {
    Marshaller marshaller = new Marshaller(new CheckedPayload(work.size()));
    return MethodDescriptor.newBuilder(marshaller, marshaller)
        .setFullMethodName(MethodDescriptor.generateFullMethodName(SERVICE, "run"))
        .setType(work.isStream() ? MethodType.SERVER_STREAMING : MethodType.UNARY)
        .build();
  }

  private static void echo(Long sequence, StreamObserver<Long> replies) {
    replies.onNext(sequence);
    replies.onCompleted();
  }

  private static void stream(Long count, StreamObserver<Long> observer) {
    var replies = (ServerCallStreamObserver<Long>) observer;
    replies.setOnReadyThreshold(READY_BYTES);
    replies.setOnReadyHandler(
        new Runnable() {
          private long next;

          @Override
          public void run() {
            while (next < count && replies.isReady()) {
              replies.onNext(next++);
              if (next == count) {
                replies.onCompleted();
              }
            }
          }
        });
  }

  private static final class GrpcCaller extends ClientCall.Listener<Long> {
    private final Channel channel;
    private final MethodDescriptor<Long, Long> method;
    private final Round round;

    GrpcCaller(Channel channel, MethodDescriptor<Long, Long> method, Round round) {
      this.channel = channel;
      this.method = method;
      this.round = round;
    }

    void call(long request) {
      ClientCall<Long, Long> call = channel.newCall(method, CallOptions.DEFAULT);
      call.start(this, new Metadata());
      call.request(Integer.MAX_VALUE);
      call.sendMessage(request);
      call.halfClose();
    }

    @Override
    public void onMessage(Long sequence) {
      round.receive(sequence);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      if (!status.isOk()) {
        round.fail(status.asException());
      } else if (round.hasMoreToReceive() && method.getType() == MethodType.UNARY) {
        call(round.send());
      }
    }
  }

  /** Plain bytes, which spares gRPC the cost of Protobuf. */
  private record Marshaller(CheckedPayload payload) implements MethodDescriptor.Marshaller<Long> {
    @Override
    public InputStream stream(Long sequence) {
      return new GrpcMessage(payload, sequence);
    }

    @Override
    public Long parse(InputStream message) {
      try {
        return payload.read(message);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** gRPC writes a stream of known length straight into its buffer, if it can be drained. */
  private static final class GrpcMessage extends ByteArrayInputStream
      implements KnownLength, Drainable {
    GrpcMessage(CheckedPayload payload, long sequence) {
      super(payload.stamped(sequence));
    }

    @Override
    public int drainTo(OutputStream target) throws IOException {
      return (int) transferTo(target);
    }
  }
}
