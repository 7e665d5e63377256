/** Text that wraps between words, and not at the hyphens of a flag. */
export function Words({ text }: { text: string }) {
  return (
    <span class="words">{text.split(/( +)/).map((part) => (part.includes("-") ? <span>{part}</span> : part))}</span>
  );
}
