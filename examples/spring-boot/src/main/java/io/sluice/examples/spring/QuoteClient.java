package io.sluice.examples.spring;

import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.messaging.rsocket.RSocketRequester;

/** Asks a running {@link QuoteService} for one quote, then for a stream of them. */
@EnableAutoConfiguration
public class QuoteClient {
  @Bean
  ApplicationRunner printQuotes(RSocketRequester requester) {
    return _ -> {
      Quote one = requester.route("quote").data("ACME").retrieveMono(Quote.class).block();
      System.out.println("One: " + one);

      Quote last =
          requester
              .route("quotes")
              .data("ACME")
              .retrieveFlux(Quote.class)
              .limitRate(256)
              .take(1000)
              .blockLast();
      System.out.println("The last of 1000: " + last);
    };
  }

  public static void main(String[] args) {
    SpringApplication.run(QuoteClient.class, args).close();
  }
}
