package io.sluice.examples.grpc;

import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.sluice.netty.SluiceTransport;
import java.io.IOException;
import java.net.InetSocketAddress;

/**
 * Serves the {@link Greeter}. Arguments: a scheme, a host and a port, as in {@code shm localhost
 * 50051}.
 */
public final class GreeterServer {
  private GreeterServer() {}

  static Server start(
      SluiceTransport transport, EventLoopGroup loops, InetSocketAddress address, String name)
      throws IOException {
    return NettyServerBuilder.forAddress(address)
        .channelFactory(transport.serverChannelFactory())
        .bossEventLoopGroup(loops)
        .workerEventLoopGroup(loops)
        .addService(Greeter.service(name))
        .build()
        .start();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 3) {
      System.err.println("Give a scheme, a host and a port, as in: shm localhost 50051");
      System.exit(2);
    }
    SluiceTransport transport = SluiceTransport.of(args[0]);
    try (EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, transport.ioHandlerFactory())) {
      InetSocketAddress address = new InetSocketAddress(args[1], Integer.parseInt(args[2]));
      Server server = start(transport, loops, address, "process " + ProcessHandle.current().pid());
      System.out.println("Serving on port " + server.getPort());
      server.awaitTermination();
    }
  }
}
