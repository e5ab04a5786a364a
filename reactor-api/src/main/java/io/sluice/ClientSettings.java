package io.sluice;

import io.sluice.internal.client.ClientPlan;
import java.util.Collection;
import org.reactivestreams.Publisher;

/**
 * Where a {@link Client}'s servers are, and how its calls wait for them. Immutable.
 *
 * {@snippet :
 * Client client = node.client(ClientSettings.builder().standby(active, spare).waitForReady().build());
 * }
 */
public interface ClientSettings {
  /** Starts from the defaults, with no address. */
  static Builder builder() {
    return new ClientPlan.Builder();
  }

  /** Collects settings. Give it the addresses in exactly one of the three ways. */
  interface Builder {
    /** Spreads the calls over these servers. A host name stands for all of its IP addresses. */
    Builder addresses(String... addresses);

    /**
     * The same, for servers that come and go. Each list replaces the last, and a server that has
     * left it finishes the calls that it has. If the publisher ends, its last list stays.
     */
    Builder addresses(Publisher<? extends Collection<String>> lists);

    /** Uses a later address only while all the earlier ones have failed. */
    Builder standby(String... addresses);

    /** How many calls may wait for a server with room, from 1 to 16,777,216. By default 65,536. */
    Builder queue(int calls);

    /**
     * Keeps calls waiting, until their deadline, while no server can be reached. By default they
     * fail once every server has been tried.
     */
    Builder waitForReady();

    /** What the servers may call. */
    Builder callbacks(Service service);

    /**
     * The settings.
     *
     * @throws SluiceException with {@link ErrorCode#BAD_ADDRESS} if there is no address
     */
    ClientSettings build();
  }
}
