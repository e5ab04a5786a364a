package io.sluice.examples.grpc;

import static io.grpc.CallOptions.DEFAULT;

import io.grpc.Channel;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.NameResolverRegistry;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.sluice.netty.SluiceTransport;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes each kind of call, balanced over {@link GreeterServer}s by gRPC's round robin. Arguments: a
 * scheme and the servers, as in {@code shm localhost:50051,localhost:50052}.
 */
public final class GreeterClient {
  static {
    NameResolverRegistry.getDefaultRegistry().register(new ListedServers());
  }

  private GreeterClient() {}

  static ManagedChannel connect(SluiceTransport transport, EventLoopGroup loops, String servers) {
    return NettyChannelBuilder.forTarget(ListedServers.target(servers))
        .channelFactory(transport.channelFactory())
        .eventLoopGroup(loops)
        .defaultLoadBalancingPolicy("round_robin")
        .usePlaintext()
        .build();
  }

  static String greet(Channel channel, String name) {
    return ClientCalls.blockingUnaryCall(channel, Greeter.GREET, DEFAULT, name);
  }

  /** Sends {@code names} and returns every reply, whichever side streams. */
  static List<String> exchange(
      Channel channel, MethodDescriptor<String, String> method, String... names)
      throws InterruptedException, StatusException {
    BlockingClientCall<String, String> call =
        ClientCalls.blockingBidiStreamingCall(channel, method, DEFAULT);
    for (String name : names) {
      call.write(name);
    }
    call.halfClose();
    List<String> replies = new ArrayList<>();
    for (String reply = call.read(); reply != null; reply = call.read()) {
      replies.add(reply);
    }
    return replies;
  }

  static List<String> spell(Channel channel, String name) {
    List<String> letters = new ArrayList<>();
    ClientCalls.blockingServerStreamingCall(channel, Greeter.SPELL, DEFAULT, name)
        .forEachRemaining(letters::add);
    return letters;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public static void main(String[] args) throws InterruptedException, StatusException {
    if (args.length != 2) {
      System.err.println("Give a scheme and servers, as in: shm localhost:50051,localhost:50052");
      System.exit(2);
    }
    SluiceTransport transport = SluiceTransport.of(args[0]);
    EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, transport.ioHandlerFactory());
    ManagedChannel channel = connect(transport, loops, args[1]);
    try {
      System.out.println(spell(channel, "gRPC"));
      System.out.println(exchange(channel, Greeter.GREET_ALL, "Netty", "gRPC"));
      System.out.println(exchange(channel, Greeter.GREET_EACH, "Netty", "gRPC"));
      for (int call = 1; call <= 6; call++) {
        System.out.println(greet(channel, "caller " + call));
      }
    } finally {
      channel.shutdown();
      loops.shutdownGracefully();
    }
  }
}
