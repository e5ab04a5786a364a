package io.sluice.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CompletionCodesTest {
  @Test
  void everyStatusAndKindHasAnExplanationOfItsOwn() {
    assertThat(CompletionStatus.values())
        .extracting(CompletionStatus::explanation)
        .doesNotHaveDuplicates()
        .noneMatch(String::isBlank);
    assertThat(CompletionKind.values())
        .extracting(CompletionKind::explanation)
        .doesNotHaveDuplicates()
        .noneMatch(String::isBlank);
  }
}
