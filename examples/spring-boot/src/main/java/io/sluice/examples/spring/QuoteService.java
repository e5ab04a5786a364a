package io.sluice.examples.spring;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.messaging.handler.annotation.MessageMapping;
import org.springframework.stereotype.Controller;
import reactor.core.publisher.Flux;

/** Answers requests for quotes until it is stopped. */
@Controller
@EnableAutoConfiguration
public class QuoteService {
  @MessageMapping("quote")
  Quote quote(String symbol) {
    return new Quote(symbol, 100);
  }

  /** Endless: the client's demand sets the pace. */
  @MessageMapping("quotes")
  Flux<Quote> quotes(String symbol) {
    return Flux.generate(
        () -> 100L,
        (cents, sink) -> {
          sink.next(new Quote(symbol, cents));
          return cents + 1;
        });
  }

  public static void main(String[] args) {
    SpringApplication.run(QuoteService.class, args);
  }
}
