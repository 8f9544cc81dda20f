"""A question answered from a few passages, without an agent."""

from local_model import connect

import toolvane as tv

knowledge = tv.Knowledge(
    {
        "returns": "Unused goods can be sent back within 30 days of delivery, in their own box.",
        "refunds": "We pay the money back to your card five working days after a return arrives.",
        "shipping": "Orders leave us on the next working day. Shipping is free from €50.",
        "warranty": "Kettles and grinders are guaranteed against faults for two years.",
        "descaling": "Descale a kettle monthly with citric acid, and rinse it twice.",
    }
)
question = "Can I send back a grinder I never used, and when would I get my money?"
messages = tv.rag(knowledge, [{"role": "user", "content": question}], k=2)

client, model, _ = connect()
print(client.chat.completions.create(model=model, messages=messages).choices[0].message.content)
