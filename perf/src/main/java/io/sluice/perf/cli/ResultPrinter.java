package io.sluice.perf.cli;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.PrintWriter;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A mixin that adds {@code --json}. Results go to standard output, all else to standard error. */
public final class ResultPrinter {
  private static final Gson JSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .serializeNulls()
          .disableHtmlEscaping()
          .create();

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  private CommandSpec command;

  @Option(names = "--json", description = "Print the result as one JSON object.")
  private boolean json;

  /** Prints {@code data} as JSON, a record's names in snake case, or else {@code text}. */
  public void result(Object data, String text) {
    PrintWriter out = command.commandLine().getOut();
    out.println(json ? JSON.toJson(data) : text.stripTrailing());
    out.flush();
    Failure.requireOutputWritten();
  }

  /** Prints a line of a text result ahead of the rest. Beside JSON, it is only a note. */
  public void line(String text) {
    PrintWriter to = json ? command.commandLine().getErr() : command.commandLine().getOut();
    to.println(text);
    to.flush();
  }

  /** Tells the user something that is not a result. */
  public void note(String message) {
    command.commandLine().getErr().println(message);
  }
}
