package io.sluice.examples.grpc;

import io.grpc.EquivalentAddressGroup;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.StatusOr;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stands in for DNS or xDS: it resolves {@code listed:///host:port,host:port} to those servers. */
final class ListedServers extends NameResolverProvider {
  private static final String SCHEME = "listed";

  static String target(String servers) {
    return SCHEME + ":///" + servers.replace(" ", "");
  }

  @Override
  public @Nullable NameResolver newNameResolver(URI target, NameResolver.Args args) {
    if (!SCHEME.equals(target.getScheme())) {
      return null;
    }
    List<EquivalentAddressGroup> servers =
        Arrays.stream(target.getPath().substring(1).split(","))
            .map(server -> URI.create("//" + server))
            .map(server -> new InetSocketAddress(server.getHost(), server.getPort()))
            .map(EquivalentAddressGroup::new)
            .toList();
    return new NameResolver() {
      @Override
      public String getServiceAuthority() {
        return "greeter";
      }

      @Override
      public void start(Listener2 listener) {
        listener.onResult(
            ResolutionResult.newBuilder().setAddressesOrError(StatusOr.fromValue(servers)).build());
      }

      @Override
      public void shutdown() {}
    };
  }

  @Override
  public String getDefaultScheme() {
    return SCHEME;
  }

  @Override
  protected boolean isAvailable() {
    return true;
  }

  /** Below DNS, which stays the default. */
  @Override
  protected int priority() {
    return 0;
  }
}
