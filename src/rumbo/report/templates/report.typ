// Draws an Edition (pieces.py).

#import "look.typ": *

#let edition = json(bytes(sys.inputs.data))

#set document(title: edition.title, description: edition.label + " · " + edition.dateline, author: "Rumbo")
#set text(font: "Libertinus Serif", size: 11pt, fill: ink, lang: edition.language, hyphenate: false)
#set par(leading: 0.68em, spacing: 1.1em)
#set list(marker: text(fill: muted)[•], indent: 2pt, body-indent: 8pt, spacing: 0.9em)
#set enum(indent: 2pt, body-indent: 6pt, spacing: 0.9em)
#set page(
  paper: "a4",
  margin: (x: 2.5cm, top: 2.5cm, bottom: 2.3cm),
  header: context if here().page() > 1 {
    set text(size: 8.5pt, fill: muted)
    grid(columns: (1fr, auto), column-gutter: 2em, edition.running_title, edition.dateline)
    v(-6pt)
    line(length: 100%, stroke: 0.5pt + rule)
  },
  footer: context align(right, text(size: 8.5pt, fill: muted, counter(page).display("1 / 1", both: true))),
)
#show heading: set text(size: 15pt, fill: accent, weight: "semibold")
#show heading: set block(above: 22pt, below: 10pt)
#show heading.where(level: 2): set text(size: 12pt, fill: ink)
#show heading.where(level: 2): set block(above: 16pt, below: 9pt)
#show title: set text(size: 25pt, fill: accent, weight: "semibold")
#show title: set par(leading: 0.45em)
#show title: set block(above: 12pt, below: 14pt)
// A word too long for its line or cell, such as an address, may break anywhere.
#show regex("[!-~\\p{Latin}\\p{Greek}\\p{Cyrillic}]{26,}"): it => it.text.clusters().join(box())

#let small-label(words) = text(size: 8.5pt, fill: muted, tracking: 0.1em, weight: "semibold", upper(words))
#let detail(words) = text(size: 9pt, fill: muted, words)
#let caption(words, fill: ink) = if words != "" {
  block(sticky: true, above: 14pt, below: 8pt, text(size: 10pt, weight: "bold", fill: fill, words))
}

#let marks(claim) = text(size: 8.5pt, claim.marks.map(mark => if mark.source == none {
  box(text(fill: muted, mark.text))
} else {
  link(label("source-" + str(mark.source)), text(fill: accent, mark.text.replace("p. ", "p.\u{a0}")))
}).join())
#let styled(span) = if span.style == none { span.text } else {
  (bold: strong, italic: emph, code: raw).at(span.style)(span.text)
}
#let sentence(claim) = {
  set text(fill: muted) if claim.is_gap
  claim.spans.map(styled).join()
  if claim.marks != () {
    if claim.spans != () [~]
    marks(claim)
  }
}
#let sentences(claims) = claims.map(sentence).join(" ")
#let note(words) = if words != "" { par(text(fill: muted, emph(words))) }

// What is short stays on one page; what is long may break, so that it leaves no hole.
#let together(body) = layout(size => {
  block(breakable: measure(body, width: size.width).height > 7cm, width: 100%, body)
})

#let draw-table(piece) = {
  block(above: 14pt, below: 16pt, together({
    caption(piece.caption)
    set text(size: 9.5pt)
    set par(leading: 0.5em)
    let titles = piece.columns.map(column => column.title)
    table(
      columns: piece.shares.map(share => share * 1fr),
      align: piece.columns.map(column => if column.numeric { right } else { left }),
      inset: (x: 5pt, y: 5.5pt),
      stroke: (_, y) => (bottom: if y == 0 { 0.9pt + accent } else { 0.5pt + rule }),
      table.header(..titles.map(words => text(fill: accent, weight: "bold", words))),
      table.hline(stroke: 0.9pt + accent),
      ..piece.rows.map(row => row.map(cell => [#sentence(cell)])).flatten(),
    )
    if piece.source != none { block(above: 7pt, detail(sentence(piece.source))) }
    if piece.note != "" { block(above: 7pt, note(piece.note)) }
  }))
  for chart in piece.charts {
    block(breakable: false, above: 14pt, below: 16pt, caption(chart.title) + bars(chart))
  }
}

#let draw-disagreement(piece) = block(above: 14pt, below: 16pt, together({
  caption(piece.caption, fill: warm)
  for sides in piece.rows {
    block(below: 8pt, grid(
      columns: sides.map(_ => 1fr),
      column-gutter: 8pt,
      inset: 10pt,
      fill: warm-tint,
      stroke: (top: 1pt + warm),
      ..sides.map(side => par(sentence(side.claim)) + par(detail(side.origin))),
    ))
  }
}))

#let draw-reference(entry) = {
  let name = text(weight: "semibold", entry.title)
  if entry.link != none { link(entry.link, text(fill: accent, name)) } else { name }
  " · " + entry.date
  let more = (entry.address, entry.cited).filter(more => more != "")
  if more != () { linebreak() + detail(more.join(" · ")) }
}

#let draw(piece) = if piece.kind == "subheading" {
  heading(level: 2, piece.text)
} else if piece.kind == "paragraph" {
  caption(piece.caption)
  par([#sentences(piece.items.first())])
} else if piece.kind in ("list", "numbered") {
  caption(piece.caption)
  (if piece.kind == "list" { list } else { enum })(..piece.items.map(item => [#sentences(item)]))
  note(piece.note)
} else if piece.kind == "table" {
  draw-table(piece)
} else if piece.kind == "disagreement" {
  draw-disagreement(piece)
} else if piece.kind == "note" {
  note(piece.text)
} else if piece.kind == "items" {
  list(..piece.items.map(item => item.text + if item.detail != "" { linebreak() + detail(item.detail) }))
} else if piece.kind == "facts" {
  together(grid(
    columns: (auto, 1fr),
    column-gutter: 12pt,
    row-gutter: 8pt,
    ..piece.items.map(item => (text(weight: "semibold", item.text), item.detail)).flatten(),
  ))
} else if piece.kind == "references" {
  for entry in piece.entries {
    let number = [#text(fill: accent, "[" + str(entry.number) + "]")#label("source-" + str(entry.number))]
    block(spacing: 9pt, together(grid(columns: (26pt, 1fr), number, draw-reference(entry))))
  }
}

#let draw-part(part) = {
  heading(part.title)
  part.pieces.map(draw).join()
}

#let opening(body) = block(
  width: 100%, above: 16pt, below: 20pt, inset: 14pt, fill: tint, stroke: (left: 2pt + accent), body,
)

#small-label(edition.label)
#title(edition.title)
#if edition.subtitle != "" { par(text(size: 13pt, fill: muted, edition.subtitle)) }
#par(detail(edition.dateline))
#line(length: 100%, stroke: 1.2pt + accent)
#if edition.notice != "" { note(edition.notice) }

#if edition.summary != none {
  show heading.where(level: 1): set text(size: 13pt)
  opening(draw-part(edition.summary))
}
#if edition.highlights != none {
  opening({
    block(sticky: true, below: 10pt, text(size: 13pt, fill: accent, weight: "semibold", edition.highlights.caption))
    draw(edition.highlights + (caption: ""))
  })
}

#if edition.contents_title != "" {
  set text(size: 10pt)
  set outline.entry(fill: text(fill: rule.darken(20%), repeat(gap: 2pt)[.]))
  block(sticky: true, above: 20pt, below: 9pt, small-label(edition.contents_title))
  [#metadata(none)<contents>]
  outline(title: none, target: heading.where(level: 1).after(<contents>))
}

#for part in edition.parts {
  set text(size: 10pt) if part.annex
  set par(leading: 0.55em) if part.annex
  show heading: set text(size: 12pt) if part.annex
  show heading: set block(above: 18pt, below: 9pt) if part.annex
  draw-part(part)
}
