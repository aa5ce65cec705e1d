"""The textbooks on which the analysis is scored."""

# The OpenStax books that have a glossary and numbered chapters.
SCORED = (
    "openstax-chemistry-2e-converted",
    "openstax-college-physics-2e-converted",
    "openstax-microeconomics-3e-converted",
    "openstax-sociology-3e-converted",
    "openstax-statistics-2e-converted",
    "american-government-4e",
    "college-algebra-2e",
    "introduction-anthropology",
    "organic-chemistry",
    "principles-finance-2e",
    "principles-financial-accounting",
)
