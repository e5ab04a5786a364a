package io.sluice.perf.compare.contenders;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.rsocket.RSocket;
import io.rsocket.SocketAcceptor;
import io.rsocket.core.RSocketConnector;
import io.rsocket.core.RSocketServer;
import io.rsocket.frame.decoder.PayloadDecoder;
import io.rsocket.transport.netty.client.TcpClientTransport;
import io.rsocket.transport.netty.server.TcpServerTransport;
import io.rsocket.util.ByteBufPayload;
import java.time.Duration;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.tcp.TcpClient;
import reactor.netty.tcp.TcpServer;

/** RSocket over TCP with pooled, zero-copy payloads, driven on its event loop. */
public final class RSocketTcp implements Contender {
  /** RSocket queues all that was requested before it writes, so unbounded demand is slower. */
  private static final int DEMAND = 4096;

  @Override
  public String serve(WorkSpec work) {
    CheckedPayload payload = new CheckedPayload(work.size());
    SocketAcceptor acceptor =
        work.isStream()
            ? SocketAcceptor.forRequestStream(
                request ->
                    Flux.range(0, (int) read(payload, request))
                        .map(sequence -> write(payload, sequence)))
            : SocketAcceptor.forRequestResponse(
                request -> Mono.just(write(payload, read(payload, request))));
    TcpServer tcp =
        TcpServer.create()
            .host("127.0.0.1")
            .port(0)
            .runOn(EventLoops.single(work))
            .childOption(ChannelOption.TCP_NODELAY, true);
    var server =
        RSocketServer.create(acceptor)
            .payloadDecoder(PayloadDecoder.ZERO_COPY)
            .bindNow(TcpServerTransport.create(tcp));
    return Integer.toString(server.address().getPort());
  }

  @Override
  public RoundDriver connect(WorkSpec work, String port) {
    CheckedPayload payload = new CheckedPayload(work.size());
    EventLoopGroup loop = EventLoops.single(work);
    TcpClient tcp =
        TcpClient.newConnection()
            .host("127.0.0.1")
            .port(Integer.parseInt(port))
            .resolver(DefaultAddressResolverGroup.INSTANCE)
            .runOn(loop)
            .option(ChannelOption.TCP_NODELAY, true);
    RSocket socket =
        RSocketConnector.create()
            .payloadDecoder(PayloadDecoder.ZERO_COPY)
            .keepAlive(Duration.ofHours(1), Duration.ofDays(1))
            .connect(TcpClientTransport.create(tcp))
            .blockOptional()
            .orElseThrow();
    return round ->
        loop.execute(
            () -> {
              if (work.isStream()) {
                socket
                    .requestStream(write(payload, round.count()))
                    .limitRate(DEMAND)
                    .subscribe(reply -> round.receive(read(payload, reply)), round::fail);
              } else {
                new CallLoop<>(
                        round,
                        sequence -> socket.requestResponse(write(payload, sequence)),
                        reply -> read(payload, reply))
                    .next();
              }
            });
  }

  private static io.rsocket.Payload write(CheckedPayload payload, long sequence) {
    return ByteBufPayload.create(
        payload.write(sequence, ByteBufAllocator.DEFAULT.directBuffer(payload.size())));
  }

  private static long read(CheckedPayload payload, io.rsocket.Payload message) {
    try {
      return payload.read(message.data());
    } finally {
      message.release();
    }
  }
}
