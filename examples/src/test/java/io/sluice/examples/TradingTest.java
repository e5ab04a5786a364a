package io.sluice.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.examples.Programs.Running;
import io.sluice.examples.trading.Feed;
import io.sluice.examples.trading.Gateway;
import io.sluice.examples.trading.RiskServer;
import io.sluice.examples.trading.Ticker;
import io.sluice.examples.trading.Trader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The trading example's processes under 2,000 callers, while its servers are restarted and killed.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class TradingTest {
  private static final int CALLERS = 2000;
  private static final String ANY = "tcp://127.0.0.1:0";

  @AutoClose private final Programs programs = new Programs();
  private final List<Running> riskServers = new ArrayList<>();

  @TempDir Path folder;

  private Running run(Class<?> program, String... arguments) throws IOException {
    return programs.start(folder, Programs.java(program, arguments));
  }

  private static String addressOf(Running server) throws Exception {
    return after("listening on ", server.awaitLine("listening on ").lines()).getFirst();
  }

  private static List<String> after(String prefix, List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }

  private Running risk(String address) throws IOException {
    riskServers.add(run(RiskServer.class, address));
    return riskServers.getLast();
  }

  /** Returns as soon as the new server listens, which is before any client can have noticed it. */
  private Running restartGracefully(Running server) throws Exception {
    String address = addressOf(server.awaitLine("booked"));
    server.process().destroy();
    server.process().waitFor();
    return risk(address).awaitLine("listening");
  }

  private static void awaitMoreOrders(Running trader) throws Exception {
    int before = trader.lines().size();
    trader.await(lines -> lines.size() > before + 2 * CALLERS);
  }

  @Test
  void restartsFailNoOrderAndKillsLeaveOnlyTheirOwnInDoubt() throws Exception {
    Running feed = run(Feed.class, ANY);
    Running first = risk(ANY);
    Running second = risk(ANY);
    Running gateway = run(Gateway.class, ANY, addressOf(feed), addressOf(first), addressOf(second));
    List<Running> tickers =
        List.of(run(Ticker.class, addressOf(feed)), run(Ticker.class, addressOf(feed)));
    Running trader = run(Trader.class, "" + CALLERS, addressOf(gateway));

    first = restartGracefully(first);
    restartGracefully(second).awaitLine("booked");
    awaitMoreOrders(trader);
    assertThat(trader.lines()).allMatch(line -> line.startsWith("filled "));

    for (Running ticker : tickers) {
      ticker.awaitLine("tick");
    }
    first.awaitLine("booked").process().destroyForcibly().waitFor();
    feed.process().destroyForcibly().waitFor();
    run(Feed.class, addressOf(feed));
    risk(addressOf(first)).awaitLine("booked");
    awaitMoreOrders(trader);
    trader.process().getOutputStream().close();
    assertThat(trader.process().waitFor()).isZero();

    List<String> booked = new ArrayList<>();
    for (Running server : riskServers) {
      booked.addAll(after("booked ", server.lines()));
    }
    List<String> filled = after("filled ", trader.lines());
    List<String> inDoubt = after("in doubt ", trader.lines());
    assertThat(Set.copyOf(booked))
        .as("each order booked once")
        .hasSameSizeAs(booked)
        .matches(all -> all.containsAll(filled));
    assertThat(inDoubt).hasSizeBetween(1, 1024).hasSize(trader.lines().size() - filled.size());
    for (Running ticker : tickers) {
      assertThat(ticker.awaitLine("the feed has restarted").lines())
          .containsOnlyOnce("the feed has restarted");
    }
  }
}
