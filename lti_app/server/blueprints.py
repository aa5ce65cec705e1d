"""Every feature's pages and endpoints."""

import lti_app.assignments.views.allowances
import lti_app.assignments.views.assignments
import lti_app.assignments.views.calendar
import lti_app.assignments.views.consequences
import lti_app.assignments.views.discussion
import lti_app.assignments.views.gradebook
import lti_app.assignments.views.schedule
import lti_app.assignments.views.schemes
import lti_app.bank.views.checks
import lti_app.bank.views.editor
import lti_app.bank.views.files
import lti_app.bank.views.listing
import lti_app.classroom.views.classroom
import lti_app.classroom.views.groups
import lti_app.classroom.views.students
import lti_app.classroom.views.team
import lti_app.curation.views.aids
import lti_app.curation.views.book
import lti_app.curation.views.history
import lti_app.curation.views.preview
import lti_app.ereader.views
import lti_app.launch.views.admin
import lti_app.launch.views.descent
import lti_app.launch.views.lti
import lti_app.launch.views.picker
import lti_app.launch.views.signin
import lti_app.launch.views.tabs
import lti_app.library.views.editions
import lti_app.library.views.library
import lti_app.notes.views.inbox
import lti_app.notes.views.notes
import lti_app.practice.views.answers
import lti_app.practice.views.reading
import lti_app.privacy.views
import lti_app.reader.views
import lti_app.review.views
import lti_app.search.views
import lti_app.server.health
import lti_app.studio.views.links
import lti_app.studio.views.studio
import lti_app.studio.views.syllabus
import lti_app.study.views.activity
import lti_app.study.views.knowledge
import lti_app.study.views.passages
import lti_app.study.views.paths
import lti_app.study.views.suggestions
import lti_app.study.views.thorough
import lti_app.wiki.views

BLUEPRINTS = [
    lti_app.assignments.views.allowances.pages,
    lti_app.assignments.views.assignments.pages,
    lti_app.assignments.views.calendar.feeds,
    lti_app.assignments.views.calendar.pages,
    lti_app.assignments.views.consequences.pages,
    lti_app.assignments.views.discussion.pages,
    lti_app.assignments.views.gradebook.pages,
    lti_app.assignments.views.schedule.pages,
    lti_app.assignments.views.schemes.pages,
    lti_app.bank.views.checks.pages,
    lti_app.bank.views.editor.pages,
    lti_app.bank.views.editor.picture_pages,
    lti_app.bank.views.files.pages,
    lti_app.bank.views.listing.pages,
    lti_app.classroom.views.classroom.pages,
    lti_app.classroom.views.groups.pages,
    lti_app.classroom.views.students.pages,
    lti_app.classroom.views.team.pages,
    lti_app.curation.views.aids.pages,
    lti_app.curation.views.aids.staff_pages,
    lti_app.curation.views.book.pages,
    lti_app.curation.views.history.pages,
    lti_app.curation.views.preview.pages,
    lti_app.ereader.views.pages,
    lti_app.ereader.views.staff_pages,
    lti_app.ereader.views.feeds,
    lti_app.launch.views.admin.pages,
    lti_app.launch.views.descent.pages,
    lti_app.launch.views.lti.pages,
    lti_app.launch.views.picker.pages,
    lti_app.launch.views.signin.pages,
    lti_app.launch.views.tabs.pages,
    lti_app.launch.views.tabs.door,
    lti_app.library.views.editions.pages,
    lti_app.library.views.library.pages,
    lti_app.library.views.library.staff_pages,
    lti_app.notes.views.inbox.pages,
    lti_app.notes.views.inbox.instructor_pages,
    lti_app.notes.views.notes.pages,
    lti_app.notes.views.notes.instructor_pages,
    lti_app.privacy.views.pages,
    lti_app.privacy.views.instructor_pages,
    lti_app.reader.views.pages,
    lti_app.review.views.pages,
    lti_app.search.views.pages,
    lti_app.server.health.pages,
    lti_app.studio.views.links.pages,
    lti_app.studio.views.studio.pages,
    lti_app.studio.views.syllabus.pages,
    lti_app.study.views.activity.pages,
    lti_app.practice.views.answers.pages,
    lti_app.practice.views.reading.pages,
    lti_app.study.views.knowledge.pages,
    lti_app.study.views.passages.pages,
    lti_app.study.views.paths.pages,
    lti_app.study.views.thorough.pages,
    lti_app.study.views.suggestions.pages,
    lti_app.study.views.suggestions.instructor_pages,
    lti_app.wiki.views.pages,
]
