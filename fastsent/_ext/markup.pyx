"""Normalise a text as a person would read it: without its markup, and with a placeholder for each link.

The reader leaps from one sign to the next (signs.pxd) and asks syntax.pyx what stands there. Whatever
it does not replace is normalised as usual. docs/features.md has the rules.
"""
cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset, strlen

from .common cimport best_level
from .normalise cimport PUNCTUATION_TAG, SENTENCE_BREAK, CharacterTable, Normaliser, character_at
from .signs cimport Signs, next_sign, prepare_signs
from .syntax cimport (
    BLOCK, INLINE, LINE_BREAK, Found, Link, Span, Syntax, address_at, closer_of_emphasis, colour_code_at,
    end_of_run, ends_sentence, entity_at, handle_at, in_word, is_ascii_letter, is_cyrillic, is_letter,
    is_lower, is_meant_as_cyrillic, is_upper, link_at, lowered, tag_at, target_of_label, word_at,
)

cdef enum:
    LONGEST_EMPHASIS = 3  # ***both***
    LONGEST_HOST = 253

# A placeholder is a token of punctuation: it has no stem or prefixes, and is not among a text's words.
# No text can spell one, since only a single character follows the tag in ordinary text.
cdef const char* LINK = b" \xf8\xe2\x80\xb9link\xe2\x80\xba "
cdef const char* ADDRESS = b" \xf8\xe2\x80\xb9email\xe2\x80\xba "
cdef const char* HANDLE = b" \xf8\xe2\x80\xb9user\xe2\x80\xba "


cdef struct Progress:  # through one text; a place that is 0 stands for none
    Py_ssize_t done  # all before this has been written
    Py_ssize_t closers[3][LONGEST_EMPHASIS]  # of open emphasis, by its mark and its length
    Link target  # of the open Markdown link
    Py_ssize_t hashtag_end


@cython.final
cdef class MarkupReader(Normaliser):
    """Each `read_` function takes the place of a sign, and returns where to look for the next."""

    cdef Syntax syntax
    cdef Signs signs
    cdef int level
    cdef Progress progress

    def __cinit__(self, CharacterTable table, Syntax syntax not None, int level):
        self.syntax = syntax
        self.level = min(level, best_level())
        self.marks_sentences = True
        prepare_signs(&self.signs)

    cdef int read(self) except -1 nogil:
        cdef Py_ssize_t at = next_sign(&self.signs, self.level, &self.source, 0)
        if at == self.source.length:
            return self.spell(0, at)
        memset(&self.progress, 0, sizeof(Progress))
        while at < self.source.length:
            at = next_sign(&self.signs, self.level, &self.source, read_sign(self, at))
        return self.spell(self.progress.done, self.source.length)


cdef Py_ssize_t read_sign(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef uint32_t sign = character_at(&self.source, at)
    cdef Link link
    if sign == c"<":
        return read_tag(self, at)
    if sign == c"&":
        return read_entity(self, at)
    if sign in (c"\n", c"\r"):
        return read_line_end(self, at)
    if sign in (c".", c"/"):
        link = link_at(self.syntax, &self.source, at, self.progress.done)
        return put_link(self, link) if link.whole.end else at + 1
    if sign == c"@":
        return read_at_sign(self, at)
    if sign == c"#":
        return read_hashtag(self, at)
    if sign in (c"*", c"_", c"~"):
        return read_emphasis(self, at)
    if sign in (c"[", c"]"):
        return read_bracket(self, at)
    cdef uint32_t following = character_at(&self.source, at + 1)
    if is_ascii_letter(sign) and is_cyrillic(following) or is_cyrillic(sign) and is_ascii_letter(following):
        return read_mixed_word(self, at)
    return at + 1


cdef inline int skip(MarkupReader self, Span span) except -1 nogil:
    """Write the plain text before this span, and pass over the span."""
    if self.progress.done < span.start:
        self.spell(self.progress.done, span.start)
    self.progress.done = span.end
    return 0


cdef inline Py_ssize_t put(MarkupReader self, Span span, const char* spelling) except -1 nogil:
    skip(self, span)
    self.write(<const uint8_t*>spelling, strlen(spelling), span.start, span.end)
    return span.end


cdef inline Py_ssize_t put_space(MarkupReader self, Span span, bint ends_a_sentence) except -1 nogil:
    cdef uint8_t space = SENTENCE_BREAK if ends_a_sentence else c" "
    skip(self, span)
    self.write(&space, 1, span.start, span.end)
    return span.end


cdef Py_ssize_t put_link(MarkupReader self, Link link) except -1 nogil:
    """The placeholder, and then an ASCII host as one more token, with a middle dot for each mark in it."""
    cdef uint8_t token[2 * LONGEST_HOST + 2]
    cdef Py_ssize_t i, length = 1
    cdef uint32_t character
    put(self, link.whole, LINK)
    if not 0 < link.host.end - link.host.start <= LONGEST_HOST:
        return link.whole.end
    token[0] = PUNCTUATION_TAG
    for i in range(link.host.start, link.host.end):
        character = character_at(&self.source, i)
        if character >= 128:
            return link.whole.end
        if in_word(character):
            token[length] = lowered(character)
            length += 1
        else:
            token[length], token[length + 1] = 0xC2, 0xB7
            length += 2
    token[length] = c" "
    self.write(token, length + 1, link.whole.start, link.whole.end)
    return link.whole.end


cdef Py_ssize_t read_tag(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef Found tag = tag_at(self.syntax, &self.source, at)
    cdef Span span = Span(at, tag.end)
    if not tag.end:
        return at + 1
    if tag.meaning == INLINE:
        return put(self, span, b"")
    if tag.meaning == LINE_BREAK:
        return put_space(self, span, ends_sentence(self.syntax, &self.source, span))
    return put_space(self, span, tag.meaning == BLOCK)


cdef Py_ssize_t read_entity(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef Found entity = entity_at(self.syntax, &self.source, at)
    if not entity.end:
        return at + 1
    skip(self, Span(at, entity.end))
    self.spell_as(entity.meaning, at, entity.end)
    return entity.end


cdef Py_ssize_t read_line_end(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef Span span = Span(at, at + 1)
    span.end += character_at(&self.source, at) == c"\r" and character_at(&self.source, at + 1) == c"\n"
    return put_space(self, span, True) if ends_sentence(self.syntax, &self.source, span) else span.end


cdef Py_ssize_t read_at_sign(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef Span span = address_at(&self.source, at, self.progress.done)
    if span.end:
        return put(self, span, ADDRESS)
    span = handle_at(&self.source, at)
    return put(self, span, HANDLE) if span.end else at + 1


cdef Py_ssize_t read_hashtag(MarkupReader self, Py_ssize_t at) except -1 nogil:
    """Its words start at capitals and underscores. In a row of hashtags, each is a sentence."""
    cdef uint32_t before = character_at(&self.source, at - 1), character = character_at(&self.source, at + 1)
    cdef Py_ssize_t i = at + 1, last_end = self.progress.hashtag_end
    cdef bint follows_another = last_end > 0 and last_end == at - (before == c" ")
    if not is_letter(character) or in_word(before) and not follows_another:
        return at + 1
    put_space(self, Span(at, at + 1), follows_another)
    while True:
        i += 1
        before, character = character, character_at(&self.source, i)
        if character == c"_" and in_word(character_at(&self.source, i + 1)):
            put_space(self, Span(i, i + 1), False)
        elif not in_word(character):
            break
        elif is_upper(character) and (is_lower(before) or is_lower(character_at(&self.source, i + 1))):
            put_space(self, Span(i, i), False)
    self.progress.hashtag_end = i
    return self.progress.done


cdef Py_ssize_t read_emphasis(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef uint32_t mark = character_at(&self.source, at)
    cdef Span run = Span(at, end_of_run(&self.source, at))
    cdef Py_ssize_t length = run.end - at
    if length > LONGEST_EMPHASIS or mark == c"~" and length != 2:
        return run.end
    cdef Py_ssize_t* closer = &self.progress.closers[0 if mark == c"*" else 1 if mark == c"_" else 2][length - 1]
    if at == 0 or at != closer[0]:
        closer[0] = closer_of_emphasis(&self.source, run)
    return put(self, run, b"") if closer[0] else run.end


cdef Py_ssize_t read_bracket(MarkupReader self, Py_ssize_t at) except -1 nogil:
    """[label](target) is its label and then a link. A terminal's colour code vanishes."""
    cdef Link* target = &self.progress.target
    if character_at(&self.source, at) == c"]":
        return put_link(self, target[0]) if target.whole.end and at == target.whole.start else at + 1
    cdef Span colour_code = colour_code_at(&self.source, at, self.progress.done)
    if colour_code.end:
        return put(self, colour_code, b"")
    target[0] = target_of_label(&self.source, at)
    return put(self, Span(at, at + 1), b"") if target.whole.end else at + 1


cdef Py_ssize_t read_mixed_word(MarkupReader self, Py_ssize_t at) except -1 nogil:
    cdef Span word = word_at(&self.source, at, self.progress.done)
    cdef Py_ssize_t i
    cdef uint32_t character
    if is_meant_as_cyrillic(self.syntax, &self.source, word):
        for i in range(word.start, word.end):
            character = character_at(&self.source, i)
            if character < 128:
                skip(self, Span(i, i + 1))
                self.spell_as(self.syntax.cyrillic_twin[character], i, i + 1)
    return max(word.end, at + 1)
