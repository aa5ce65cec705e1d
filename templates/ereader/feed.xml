<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:dc="http://purl.org/dc/terms/">
  <id>{{ feed_id.urn }}</id>
  <title>{{ course.title or "Foreread" }}</title>
  <updated>{{ updated }}</updated>
  <author><name>Foreread</name></author>
  <link rel="self" href="{{ address }}" type="{{ feed_type }}"/>
  <link rel="start" href="{{ address }}" type="{{ feed_type }}"/>
  {% for guide in guides %}
  <entry>
    <id>urn:foreread:{{ guide.book_id }}</id>
    <title>{{ guide.book.title }}</title>
    <updated>{{ updated }}</updated>
    {% for author in guide.book.authors %}
    <author><name>{{ author }}</name></author>
    {% endfor %}
    {% if guide.book.language %}
    <dc:language>{{ guide.book.language }}</dc:language>
    {% endif %}
    {% if guide.book.rights %}
    <rights>{{ guide.book.rights }}</rights>
    {% endif %}
    <content type="text">Your annotated copy. Fetch it again to get your latest notes and path.</content>
    <link rel="http://opds-spec.org/acquisition" href="{{ address }}/{{ guide.book_id }}.epub" type="application/epub+zip"/>
  </entry>
  {% endfor %}
</feed>
