<?xml version="1.0" encoding="UTF-8"?>
{% import "exam_parts.html" as parts %}
{% macro html(safe) %}
{# Without `nolink`, Moodle's emoticon filter would draw the (y) of len(y) as a thumb. #}
{% set guarded = safe | for_moodle | replace("<code>", '<span class="nolink"><code>') | replace("</code>", "</code></span>") %}
<text>{{ guarded | trim | forceescape }}</text>
{%- endmacro %}
{% macro feedback(message) %}
{% if message %}<feedback format="html">{{ html('<span class="nolink">%s</span>' % message | message) }}</feedback>{% endif %}
{% endmacro %}
<quiz>
{% for pool in pools %}
{% set title = "Q%02d %s" % (pool[0].number, pool[0].question.name) %}
<question type="category"><category><text>$course$/top/{{ name }}/{{ title }}</text></category></question>
{% for item in pool %}
{% set variant = item.variant %}
{% set text %}
{{ variant.text | markdown | safe }}
{% if variant.figure %}<p><img src="@@PLUGINFILE@@/figure.png" alt="{{ variant.figure.description }}" width="400" class="img-fluid"></p>{% endif %}
{% if not variant.options %}{{ parts.typing_instruction(variant) }}{% endif %}
{% endset %}
<question type="{{ 'multichoice' if variant.options else 'numerical' }}">
  <name><text>{{ title }}, variant {{ "%02d" % loop.index }}</text></name>
  <questiontext format="html">{{ html(text) }}
    {% if variant.figure %}
    <file name="figure.png" path="/" encoding="base64">{{ item.png | base64 }}</file>
    {% endif %}
  </questiontext>
  <generalfeedback format="html">{{ html(variant.solution | markdown) }}</generalfeedback>
  <defaultgrade>1</defaultgrade>
  {% if variant.options %}
  <single>true</single><shuffleanswers>true</shuffleanswers><answernumbering>abc</answernumbering>
  {% for letter, option in variant.lettered.items() %}
  <answer fraction="{{ 100 if letter == variant.answer else 0 }}" format="html">{{ html(option | markdown) }}{{ feedback(dict(variant.mistakes).get(letter)) }}</answer>
  {% endfor %}
  {% else %}
  {% for value, message in [(variant.answer, "")] + variant.mistakes | list %}
  <answer fraction="{{ 100 if loop.first else 0 }}"><text>{{ "%.10g" % value }}</text><tolerance>{{ "%.10g" % (value | abs * variant.rtol) }}</tolerance>{{ feedback(message) }}</answer>
  {% endfor %}
  {% endif %}
</question>
{% endfor %}
{% endfor %}
</quiz>
